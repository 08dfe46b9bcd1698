//! The attributes of an entry point, as execution modes.

use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::ExecutionMode::{self, *};
use polyshade_ir::{Stage, Value};

use super::Lowerer;
use crate::syntax::{Attr, Attribute, AttributeKind};
use crate::types::Ty;

type Choices = &'static [(&'static str, Option<ExecutionMode>)];

const DOMAINS: Choices = &[("tri", Some(Triangles)), ("quad", Some(Quads)), ("isoline", Some(Isolines))];
const SPACINGS: Choices = &[
    ("integer", Some(SpacingEqual)),
    ("pow2", Some(SpacingEqual)),
    ("fractional_even", Some(SpacingFractionalEven)),
    ("fractional_odd", Some(SpacingFractionalOdd)),
];
const WINDINGS: Choices = &[
    ("point", Some(PointMode)),
    ("line", None),
    ("triangle_cw", Some(VertexOrderCw)),
    ("triangle_ccw", Some(VertexOrderCcw)),
];
const MESH_TOPOLOGIES: Choices =
    &[("point", Some(OutputPoints)), ("line", Some(OutputLinesEXT)), ("triangle", Some(OutputTrianglesEXT))];

impl<'a> Lowerer<'a> {
    pub(super) fn required(&self, decl: DeclId, attr: Attr) -> Outcome<&'a Attribute> {
        match (self.syntax.attribute(decl, attr), self.interface.stage) {
            (Some(attribute), _) => Ok(attribute),
            (None, stage) => {
                bail!(self.syntax[decl].span, "a {} shader needs `[{}]`", stage.map_or("", Stage::name), attr.name())
            }
        }
    }

    pub(super) fn workgroup_size(&mut self, decl: DeclId, stage: Stage) -> Outcome<Option<[Value; 3]>> {
        if !matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh) {
            return Ok(None);
        }
        let attribute = self.required(decl, Attr::NumThreads)?;
        let [x, y, z] = self.ast[attribute.arguments] else {
            return fail(attribute.span, "`numthreads` takes three numbers");
        };
        let mut extent = |expr| {
            let operand = self.unevaluated(|this| this.expr(expr))?;
            match operand.as_value().filter(|value| value.is_deferred() && matches!(operand.ty, Ty::INT | Ty::UINT)) {
                Some(deferred) => Ok(deferred),
                None => match self.constant_integer(expr)? {
                    count @ 1..=0xffff => Ok(self.builder.u32(count as u32)),
                    _ => fail(self.ast.span(expr), "a number of threads is from 1 to 65535"),
                },
            }
        };
        Ok(Some([extent(x)?, extent(y)?, extent(z)?]))
    }

    pub(super) fn add_mode(&mut self, mode: ExecutionMode, numbers: &[u32]) {
        if self.interface.modes.iter().all(|known| known.0 != mode) {
            let operands = numbers.iter().map(|&number| self.builder.u32(number)).collect();
            self.interface.modes.push((mode, operands));
        }
    }

    pub(super) fn stage_modes(&mut self, decl: DeclId, stage: Stage) -> Outcome<()> {
        self.interface.modes.clear();
        for attribute in self.syntax.attributes_of(decl) {
            let AttributeKind::Named(attr) = attribute.kind else { continue };
            match (attr, stage) {
                (Attr::EarlyDepthStencil, Stage::Fragment) => self.add_mode(EarlyFragmentTests, &[]),
                (Attr::PostDepthCoverage, Stage::Fragment) => {
                    [EarlyFragmentTests, PostDepthCoverage].into_iter().for_each(|mode| self.add_mode(mode, &[]))
                }
                (Attr::ExecutionMode, _) => {
                    self.enumerant(attribute, ExecutionMode::from_u32).map(|mode| self.add_mode(mode, &[]))?
                }
                (Attr::Instance, Stage::Geometry) => self.counted_mode(attribute, Invocations)?,
                (Attr::Domain, Stage::TessControl | Stage::TessEvaluation) => self.chosen_mode(attribute, DOMAINS)?,
                (Attr::Partitioning, Stage::TessControl) => self.chosen_mode(attribute, SPACINGS)?,
                _ => {}
            }
        }
        match stage {
            Stage::Geometry => {
                self.add_mode(Invocations, &[1]);
                self.counted_mode(self.required(decl, Attr::MaxVertexCount)?, OutputVertices)
            }
            Stage::TessControl => {
                self.chosen_mode(self.required(decl, Attr::OutputTopology)?, WINDINGS)?;
                self.counted_mode(self.required(decl, Attr::OutputControlPoints)?, OutputVertices)
            }
            Stage::TessEvaluation => self.required(decl, Attr::Domain).map(drop),
            Stage::Mesh => self.chosen_mode(self.required(decl, Attr::OutputTopology)?, MESH_TOPOLOGIES),
            _ => Ok(()),
        }
    }

    fn counted_mode(&mut self, attribute: &Attribute, mode: ExecutionMode) -> Outcome<()> {
        // Vulkan needs at least one vertex, even where none is written.
        self.attribute_number(attribute, 0).map(|count| self.add_mode(mode, &[count.max(1)]))
    }

    fn chosen_mode(&mut self, attribute: &Attribute, choices: Choices) -> Outcome<()> {
        let text = self.text(self.attribute_text(attribute, 0)?);
        let Some(&(_, mode)) = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text)) else {
            let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
            bail!(attribute.span, "expected one of `{}`, found `{text}`", names.join("`, `"));
        };
        mode.into_iter().for_each(|mode| self.add_mode(mode, &[]));
        Ok(())
    }

    /// Groups the threads of a compute shader in fours, as Direct3D does for derivatives, if their number allows.
    pub(super) fn group_for_derivatives(&mut self, size: [Value; 3]) -> bool {
        match size.map(|extent| self.builder.module.integer(extent)) {
            [Some(x), Some(1), Some(1)] if x % 4 == 0 => self.add_mode(DerivativeGroupLinearKHR, &[]),
            [Some(x), Some(y), _] if x % 2 == 0 && y % 2 == 0 => self.add_mode(DerivativeGroupQuadsKHR, &[]),
            _ => return false,
        }
        true
    }
}
