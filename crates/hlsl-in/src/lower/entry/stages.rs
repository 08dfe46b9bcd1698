//! The body of an entry point's wrapper, and what each stage makes of its parameters.

use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::ExecutionMode::*;
use polyshade_ir::spirv::StorageClass;
use polyshade_ir::{Access, BuiltIn, Global, MemorySemantics, Op, Pointer, Qualifiers, Scope, Space, Stage, Value};

use super::signature::Site;
use super::varying::{Parts, Varying};
use super::{Lowerer, VaryingId};
use crate::lower::call::{Arg, Args};
use crate::lower::overload::{Candidates, Parameter, Signature};
use crate::lower::{Operand, Repr};
use crate::syntax::{Attr, Modifiers};
use crate::types::{Instance, Object, Topology, Traits, Ty};

/// The intrinsics that need an input itself, and not a copy of its value.
const READ_INPUTS: [&str; 4] =
    ["EvaluateAttributeAtSample", "EvaluateAttributeCentroid", "EvaluateAttributeSnapped", "GetAttributeAtVertex"];

/// Where the argument for a parameter comes from.
#[derive(Clone, Copy)]
enum Source {
    /// It is read from an input, written to an output, or both.
    Copied(Option<VaryingId>, Option<VaryingId>),
    /// The function uses it where it is.
    Direct(Operand),
}

/// A function that a stage calls, with its arguments and the output for its result.
struct Phase {
    signature: Signature,
    sources: Vec<Source>,
    result: Option<VaryingId>,
}

/// What the parameters so far have declared.
#[derive(Default)]
struct Seen {
    /// The patches of a hull shader, which its two functions share.
    patches: [Option<VaryingId>; 2],
    streams: u32,
    has_streams: bool,
    payloads: u32,
    mesh_outputs: Modifiers,
}

impl Lowerer<'_> {
    pub(super) fn wrap(&mut self, signature: Signature, stage: Stage) -> Outcome<()> {
        let decl = self.symbols.entities[signature.entity].decl;
        let is_stream =
            |it: &&Parameter| self.types.object(it.ty).is_some_and(|it| matches!(it.object, Object::Stream(_)));
        let mut seen =
            Seen { has_streams: self.parameters(signature).iter().filter(is_stream).count() > 1, ..Seen::default() };
        let mut output = Site::new(true);
        if stage == Stage::TessControl {
            output.arrayed = Some(self.attribute_number(self.required(decl, Attr::OutputControlPoints)?, 0)?.max(1));
        }
        let main = self.declare_phase(signature, stage, output, &mut seen)?;
        let has_mode = |modes: &[_]| self.interface.modes.iter().any(|mode| modes.contains(&mode.0));
        match stage {
            Stage::TessControl => return self.hull(&main, seen),
            Stage::Mesh if !seen.mesh_outputs.contains(Modifiers::VERTICES | Modifiers::INDICES) => {
                return fail(self.syntax[decl].span, "a mesh shader needs `out vertices` and `out indices`");
            }
            Stage::Geometry
                if !has_mode(&[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency]) =>
            {
                return fail(
                    self.syntax[decl].span,
                    "a geometry shader needs an input that is `point`, `line` or `triangle`",
                );
            }
            Stage::Geometry if seen.streams == 0 => self.add_mode(OutputPoints, &[]),
            _ => {}
        }
        self.finish_signature()?;
        self.run_phase(&main, Value::NONE)
    }

    /// Each invocation makes one control point, and then the first makes the patch constants.
    fn hull(&mut self, main: &Phase, mut seen: Seen) -> Outcome<()> {
        let entity = self.symbols.entities[main.signature.entity];
        let attribute = self.required(entity.decl, Attr::PatchConstantFunc)?;
        let (name, mut candidates) = (self.attribute_text(attribute, 0)?, Candidates::new());
        self.add_candidates(entity.home, name, u32::MAX, &mut candidates);
        let Some(&function) = candidates.first() else {
            bail!(attribute.span, "there is no function `{}`", self.text(name))
        };
        let signature = self.signature(function)?;
        // Without a result, the control points are the inputs as they are.
        seen.patches[1] = main.result.or(seen.patches[0]);
        let constants = self.declare_phase(
            signature,
            Stage::TessControl,
            Site { qualifiers: Qualifiers::PATCH, ..Site::new(true) },
            &mut seen,
        )?;
        self.finish_signature()?;
        let invocation = self.read_built_in(BuiltIn::InvocationId, "control_point");
        self.run_phase(main, invocation)?;
        self.barrier(Op::ControlBarrier, Scope::Invocation, MemorySemantics::empty());
        let zero = self.builder.u32(0);
        let is_first = self.builder.op(Op::Equal, &[invocation, zero]);
        self.builder.statement(Op::If, &[is_first]);
        self.run_phase(&constants, Value::NONE)?;
        self.builder.statement(Op::End, &[]);
        Ok(())
    }

    fn declare_phase(&mut self, signature: Signature, stage: Stage, output: Site, seen: &mut Seen) -> Outcome<Phase> {
        let decl = self.symbols.entities[signature.entity].decl;
        // The result comes before the `out` parameters in the order of locations.
        let result = match signature.result {
            Ty::VOID => None,
            ty if stage > Stage::Fragment || stage == Stage::Geometry => {
                bail!(self.syntax[decl].span, "a {} shader returns `void`, not `{}`", stage.name(), self.show(ty))
            }
            ty => Some(self.declare_varying(ty, decl, output)?),
        };
        let mut sources = Vec::new();
        for parameter in self.parameters(signature).to_vec() {
            self.builder.span = self.syntax[parameter.decl].span;
            self.complete(parameter.ty, self.builder.span)?;
            sources.push(self.source(parameter, stage, output, seen)?);
        }
        Ok(Phase { signature, sources, result })
    }

    fn source(&mut self, parameter: Parameter, stage: Stage, output: Site, seen: &mut Seen) -> Outcome<Source> {
        let Parameter { ty, modifiers, decl } = parameter;
        let varying = match (self.types.object(ty), stage) {
            _ if stage >= Stage::RayGeneration => return self.ray_data(parameter, stage, seen),
            (_, Stage::Mesh) if modifiers.contains(Modifiers::PAYLOAD) && !parameter.is_out() => {
                return self.shared_data(parameter, StorageClass::TaskPayloadWorkgroupEXT, Access::Read);
            }
            (_, Stage::Mesh) if modifiers.intersects(Modifiers::MESH_OUTPUT) => self.mesh_output(parameter, seen)?,
            (_, Stage::Mesh | Stage::Task | Stage::Compute) if parameter.is_out() => {
                bail!(self.builder.span, "a {} shader has no such output", stage.name())
            }
            (Some(Instance { object: Object::Patch { is_output }, element, number, .. }), _) => {
                self.patch(parameter, is_output, (element, number), stage, seen)?
            }
            (Some(Instance { object: Object::Stream(topology), element, .. }), Stage::Geometry) => {
                self.stream(parameter, topology, element, seen)?
            }
            (_, Stage::Geometry) if modifiers.intersects(Modifiers::PRIMITIVE) => self.primitive(parameter)?,
            _ if modifiers.contains(Modifiers::UNIFORM) && self.syntax.semantic(decl).is_none()
                || self.types.traits(ty).contains(Traits::RESOURCE) =>
            {
                let meaning = self.declare_uniform(decl, None)?;
                return self.operand_of(meaning, self.builder.span).map(Source::Direct);
            }
            _ => {
                let input = Site {
                    qualifiers: if stage == Stage::TessEvaluation { Qualifiers::PATCH } else { Qualifiers::empty() },
                    ..Site::new(false)
                };
                let input = parameter.is_in().then(|| self.declare_varying(ty, decl, input)).transpose()?;
                return Ok(Source::Copied(
                    input,
                    parameter.is_out().then(|| self.declare_varying(ty, decl, output)).transpose()?,
                ));
            }
        };
        Ok(Source::Direct(Operand::new(ty, Repr::Varying(varying, Value::NONE))))
    }

    fn arrayed_varying(&mut self, ty: Ty, inner: VaryingId) -> VaryingId {
        self.interface.varyings.push(Varying { ty, is_output: self.is_output(inner), parts: Parts::Arrayed(inner) })
    }

    fn patch(
        &mut self,
        parameter: Parameter,
        is_output: bool,
        (element, count): (Ty, u32),
        stage: Stage,
        seen: &mut Seen,
    ) -> Outcome<VaryingId> {
        let inner = match (seen.patches[usize::from(is_output)], stage, is_output) {
            (Some(known), Stage::TessControl, _) => {
                let known = if let Parts::Arrayed(inner) = self.interface.varyings[known].parts {
                    (inner, Some(known))
                } else {
                    (known, None)
                };
                if self.interface.varyings[known.0].ty != element
                    || known.1.is_some_and(|whole| {
                        self.types.array(self.interface.varyings[whole].ty) != Some((element, count))
                    })
                {
                    return fail(self.builder.span, "this patch differs from the hull shader's");
                }
                known.0
            }
            (None, Stage::TessControl | Stage::Geometry, false) | (None, Stage::TessEvaluation, true) => {
                self.declare_varying(element, parameter.decl, Site { arrayed: Some(count), ..Site::new(false) })?
            }
            _ => bail!(self.builder.span, "`{}` cannot be an input here", self.show(parameter.ty)),
        };
        let patch =
            self.interface.varyings.push(Varying { ty: parameter.ty, is_output: false, parts: Parts::Arrayed(inner) });
        seen.patches[usize::from(is_output)].get_or_insert(patch);
        Ok(patch)
    }

    fn primitive(&mut self, parameter: Parameter) -> Outcome<VaryingId> {
        let has = |modifier| parameter.modifiers.contains(modifier);
        let (mode, count) = match (has(Modifiers::LINE), has(Modifiers::TRIANGLE), has(Modifiers::ADJACENT)) {
            (true, _, false) => (InputLines, 2),
            (true, _, true) => (InputLinesAdjacency, 4),
            (_, true, false) => (Triangles, 3),
            (_, true, true) => (InputTrianglesAdjacency, 6),
            _ => (InputPoints, 1),
        };
        self.add_only_mode(mode, &[InputPoints, InputLines, InputLinesAdjacency, Triangles, InputTrianglesAdjacency])?;
        let fits = |&(element, length): &(Ty, u32)| length == count || self.types.leaves(element) == 0;
        let Some((element, _)) = self.types.array(parameter.ty).filter(fits) else {
            bail!(self.builder.span, "this primitive is an array of {count} vertices");
        };
        let inner = self.declare_varying(element, parameter.decl, Site { arrayed: Some(count), ..Site::new(false) })?;
        Ok(self.arrayed_varying(parameter.ty, inner))
    }

    fn add_only_mode(
        &mut self,
        mode: polyshade_ir::ExecutionMode,
        family: &[polyshade_ir::ExecutionMode],
    ) -> Outcome<()> {
        if self.interface.modes.iter().any(|known| known.0 != mode && family.contains(&known.0)) {
            return fail(self.builder.span, "another parameter has a different kind of primitive");
        }
        self.add_mode(mode, &[]);
        Ok(())
    }

    fn stream(&mut self, parameter: Parameter, topology: Topology, element: Ty, seen: &mut Seen) -> Outcome<VaryingId> {
        let modes = [OutputPoints, OutputLineStrip, OutputTriangleStrip];
        self.add_only_mode(modes[topology as usize], &modes)?;
        let inner = self.declare_varying(element, parameter.decl, Site { stream: seen.streams, ..Site::new(true) })?;
        let parts = Parts::Stream(inner, seen.has_streams.then_some(seen.streams));
        seen.streams += 1;
        Ok(self.interface.varyings.push(Varying { ty: parameter.ty, is_output: true, parts }))
    }

    fn mesh_output(&mut self, parameter: Parameter, seen: &mut Seen) -> Outcome<VaryingId> {
        let (kind, span) = (parameter.modifiers & Modifiers::MESH_OUTPUT, self.builder.span);
        let is_input = parameter.modifiers.contains(Modifiers::IN);
        let Some((element, count @ 1..)) =
            self.types.array(parameter.ty).filter(|_| !is_input && !seen.mesh_outputs.intersects(kind))
        else {
            return fail(span, "a mesh shader has one `out` array each of `vertices`, `indices` and `primitives`");
        };
        seen.mesh_outputs |= kind;
        let (mode, length) =
            (if kind == Modifiers::VERTICES { OutputVertices } else { OutputPrimitivesEXT }, self.builder.u32(count));
        if self.interface.modes.iter().any(|known| known.0 == mode && known.1 != [length]) {
            return fail(span, "`indices` and `primitives` must be equally long");
        }
        self.add_mode(mode, &[count]);
        let qualifiers = if kind == Modifiers::PRIMITIVES { Qualifiers::PER_PRIMITIVE } else { Qualifiers::empty() };
        let inner = match kind {
            Modifiers::INDICES => self.declare_indices(element, count, parameter.decl)?,
            _ => self.declare_varying(
                element,
                parameter.decl,
                Site { arrayed: Some(count), qualifiers, ..Site::new(true) },
            )?,
        };
        Ok(self.arrayed_varying(parameter.ty, inner))
    }

    fn ray_data(&mut self, parameter: Parameter, stage: Stage, seen: &mut Seen) -> Outcome<Source> {
        seen.payloads += 1;
        let (class, access) = match (stage, seen.payloads) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 1) => {
                (StorageClass::IncomingRayPayloadKHR, Access::ReadWrite)
            }
            (Stage::AnyHit | Stage::ClosestHit, 2) => (StorageClass::HitAttributeKHR, Access::Read),
            (Stage::Callable, 1) => (StorageClass::IncomingCallableDataKHR, Access::ReadWrite),
            _ => bail!(self.builder.span, "a {} shader has no such parameter", stage.name()),
        };
        self.shared_data(parameter, class, access)
    }

    fn shared_data(&mut self, parameter: Parameter, class: StorageClass, access: Access) -> Outcome<Source> {
        let pointer = Pointer { access, ..Pointer::plain(self.lowered(parameter.ty)?, Space::Raw(class)) };
        let global = Global::new(
            self.syntax[parameter.decl].name,
            self.builder.module.types.pointer(pointer),
            self.builder.span,
        );
        Ok(Source::Direct(Operand::place(parameter.ty, self.builder.module.globals.push(global).into())))
    }

    /// Calls a function of the stage, and writes its outputs for `vertex`.
    fn run_phase(&mut self, phase: &Phase, vertex: Value) -> Outcome<()> {
        let span = self.syntax[self.symbols.entities[phase.signature.entity].decl].span;
        let keeps_inputs = self.interface.stage == Some(Stage::Fragment)
            && READ_INPUTS.iter().any(|name| self.builder.module.names.find(name).is_some());
        let mut args = Args::new();
        for (position, &source) in phase.sources.iter().enumerate() {
            let Parameter { ty, decl, .. } = self.parameters(phase.signature)[position];
            self.builder.span = self.syntax[decl].span;
            let operand = match source {
                Source::Direct(operand) => operand,
                Source::Copied(input, output) => {
                    match (input.map(|input| Operand::new(ty, Repr::Varying(input, Value::NONE))), output) {
                        (Some(input), None) if keeps_inputs => input,
                        (Some(input), None) => self.loaded(input)?,
                        (input, _) => Operand::place(ty, self.temporary(ty, input)?),
                    }
                }
            };
            args.push(Arg::new(operand, self.builder.span));
        }
        let result = self.invoke(phase.signature, None, &args, span)?;
        let outputs =
            phase.sources.iter().zip(&args).map(|(source, arg)| {
                (if let Source::Copied(_, output) = source { *output } else { None }, arg.operand)
            });
        for (output, operand) in std::iter::once((phase.result, result)).chain(outputs) {
            if let Some(output) = output {
                let value = self.load(operand)?;
                self.write_varying(output, vertex, value)?;
            }
        }
        Ok(())
    }
}
