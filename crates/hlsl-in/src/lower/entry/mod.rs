//! Entry points. Each gets a wrapper that reads the stage's inputs, calls the source's function, and writes the outputs.

mod locations;
mod modes;
mod semantics;
mod signature;
mod stages;
mod varying;

use polyshade_base::{Arena, Name, Span};
use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use polyshade_ir::{BuiltIn, EntryPoint, ExecutionMode, FunctionId, Global, Op, Pointer, Space, Stage, Type, Value};

pub use self::varying::VaryingId;
use super::{EntityId, Lowerer, ScopeId};
use crate::syntax::Attr;
use crate::types::Ty;

/// The names of stages in `[shader]`.
const STAGES: [(&str, Stage); 14] = [
    ("vertex", Stage::Vertex),
    ("hull", Stage::TessControl),
    ("domain", Stage::TessEvaluation),
    ("geometry", Stage::Geometry),
    ("pixel", Stage::Fragment),
    ("compute", Stage::Compute),
    ("amplification", Stage::Task),
    ("mesh", Stage::Mesh),
    ("raygeneration", Stage::RayGeneration),
    ("intersection", Stage::Intersection),
    ("anyhit", Stage::AnyHit),
    ("closesthit", Stage::ClosestHit),
    ("miss", Stage::Miss),
    ("callable", Stage::Callable),
];

/// The inputs and outputs of the entry points.
#[derive(Default)]
pub struct Interface {
    /// The stage of the entry point that is being lowered, or of the only one.
    pub stage: Option<Stage>,
    /// Its execution modes.
    pub modes: Vec<(ExecutionMode, Vec<Value>)>,
    /// The variable that `DispatchMesh` copies its payload to.
    pub payload: Option<(Ty, Value)>,
    /// The built-in values that attributes name, and whether each is an output.
    pub spelled_out: Vec<(BuiltIn, bool)>,
    /// Whether there is one entry point, so that legalization can judge what is left of its code against its stage.
    is_alone: bool,
    varyings: Arena<VaryingId, varying::Varying>,
    built_ins: Vec<Declared>,
    signature: signature::Signature,
}

/// The variable for a built-in value.
struct Declared {
    built_in: BuiltIn,
    is_output: bool,
    stage: Option<Stage>,
    variable: Value,
}

impl Lowerer<'_> {
    pub(super) fn lower_entry_points(&mut self) {
        let entries = self.find_entry_points();
        let entries = self.report(entries).unwrap_or_default();
        self.interface.is_alone = entries.len() == 1;
        for (entity, stage) in entries {
            let decl = self.symbols.entities[entity].decl;
            self.interface.stage = Some(stage);
            let result = self.within(self.symbols.entities[entity].scope, self.syntax[decl].position, |this| {
                this.entry_point(entity, stage)
            });
            self.report(result);
        }
    }

    fn find_entry_points(&mut self) -> Outcome<Vec<(EntityId, Stage)>> {
        let is_defined = |decl| {
            self.syntax.function(decl).is_some_and(|function| function.body.is_some())
                && self.syntax[decl].template.is_none()
        };
        let functions = self
            .symbols
            .entities
            .entries()
            .filter(|(_, entity)| is_defined(entity.decl) && self.symbols.scopes[entity.home].owner.is_none());
        let Some(name) = self.options.entry.or(self.options.stage.map(|_| "main")) else {
            let stage_of = |(id, entity): (_, &super::symbols::Entity)| {
                self.stated_stage(entity.decl).map(|stage| stage.map(|stage| (id, stage))).transpose()
            };
            return functions.filter_map(stage_of).collect();
        };
        let wanted = self.builder.module.names.find(name);
        let found = functions
            .filter(|(_, entity)| Some(self.syntax[entity.decl].name) == wanted)
            .max_by_key(|(_, entity)| entity.home == ScopeId::global());
        let Some((id, entity)) = found else {
            return Err(Failure::new(Span::NONE, format!("there is no function `{name}`"))
                .help("`--entry` names the entry point"));
        };
        let has_threads = self.syntax.attribute(entity.decl, Attr::NumThreads).is_some()
            && self.syntax.attribute(entity.decl, Attr::OutputTopology).is_none();
        match self.options.stage.or(self.stated_stage(entity.decl)?).or(has_threads.then_some(Stage::Compute)) {
            Some(stage) => Ok(vec![(id, stage)]),
            None => Err(Failure::new(self.syntax[entity.decl].span, format!("the stage of `{name}` is not known"))
                .help("`--stage` or `[shader(\"pixel\")]` says it")),
        }
    }

    fn stated_stage(&self, decl: DeclId) -> Outcome<Option<Stage>> {
        let Some(attribute) = self.syntax.attribute(decl, Attr::Shader) else { return Ok(None) };
        let name = self.text(self.attribute_text(attribute, 0)?);
        match STAGES.iter().find(|row| row.0.eq_ignore_ascii_case(name)) {
            Some(&(_, stage)) => Ok(Some(stage)),
            None => bail!(attribute.span, "Vulkan has no `{name}` stage"),
        }
    }

    fn entry_point(&mut self, entity: EntityId, stage: Stage) -> Outcome<()> {
        let (decl, signature) = (self.symbols.entities[entity].decl, self.signature(entity)?);
        self.builder.span = self.syntax[decl].span;
        let workgroup_size = self.workgroup_size(decl, stage)?;
        let subgroup_size = self
            .syntax
            .attribute(decl, Attr::WaveSize)
            .map(|attribute| self.attribute_number(attribute, 0))
            .transpose()?;
        self.interface.signature = signature::Signature::new(stage);
        self.stage_modes(decl, stage)?;
        let wrapper = self.add_function(decl, self.context.scope, Type::VOID);
        if !self.build(wrapper, |this| this.wrap(signature, stage)) {
            return Err(Failure::REPORTED);
        }
        self.builder.module.functions[wrapper].static_uses = self.interface.signature.variables();
        self.lower_queued();
        let function = self.with_initializers(decl, wrapper);
        self.check_reached(function, stage, workgroup_size)?;
        let (modes, subgroup_size) =
            (std::mem::take(&mut self.interface.modes), subgroup_size.map(|size| self.builder.u32(size)));
        self.builder.module.entry_points.push(EntryPoint {
            name: self.syntax[decl].name,
            stage,
            function,
            workgroup_size,
            subgroup_size,
            modes,
        });
        Ok(())
    }

    /// The function that initializes the static variables that have been used, and then calls `wrapper`.
    fn with_initializers(&mut self, decl: DeclId, wrapper: FunctionId) -> FunctionId {
        let initializers = self.initializers_for(wrapper);
        if initializers.is_empty() {
            return wrapper;
        }
        let (outer, span) = (self.add_function(decl, self.context.scope, Type::VOID), self.syntax[decl].span);
        let callees: Vec<_> = initializers.into_iter().chain([wrapper]).map(|function| (function, span)).collect();
        self.build(outer, |this| {
            callees.iter().for_each(|&(callee, _)| _ = this.builder.emit(Op::Call, Type::VOID, &[callee.into()]));
            Ok(())
        });
        self.functions.infos[outer].callees = callees;
        outer
    }

    /// Checks what an entry point reaches against its stage.
    fn check_reached(&mut self, root: FunctionId, stage: Stage, workgroup_size: Option<[Value; 3]>) -> Outcome<()> {
        let reached =
            self.reached_from(root).or_else(|span| fail(span, "this call is recursive, which a shader cannot be"))?;
        let infos = || reached.iter().map(|&function| &self.functions.infos[function]);
        let (derivative, fragment_only) =
            (infos().find_map(|info| info.derivative), infos().find_map(|info| info.fragment_only));
        match (stage, fragment_only, derivative, workgroup_size) {
            (Stage::Fragment, ..) | (_, None, None, _) => Ok(()),
            (_, Some(span), ..) => fail(span, "only a pixel shader can do this"),
            (.., Some(size)) if self.group_for_derivatives(size) => Ok(()),
            _ if self.interface.is_alone => Ok(()),
            (_, _, Some(span), _) => {
                let failure = Failure::new(
                    span,
                    format!("this takes a derivative, which this {} shader has none of", stage.name()),
                );
                Err(failure.help("`SampleLevel` samples without one"))
            }
        }
    }

    pub(super) fn need_derivatives(&mut self, span: Span) {
        self.current().map(|function| function.derivative.get_or_insert(span));
    }

    pub(super) fn note_discard(&mut self, span: Span) {
        if !self.interface.is_alone {
            self.need_fragment_stage(span);
        }
    }

    pub(super) fn need_fragment_stage(&mut self, span: Span) {
        self.current().map(|function| function.fragment_only.get_or_insert(span));
    }

    /// The variable for a built-in value in the current stage, which has the type `ty` unless it exists already.
    pub(super) fn built_in_global(&mut self, built_in: BuiltIn, is_output: bool, ty: Type, name: Name) -> Value {
        let stage = self.interface.stage.or(self.options.stage);
        if let Some(known) = self
            .interface
            .built_ins
            .iter()
            .find(|it| (it.built_in, it.is_output, it.stage) == (built_in, is_output, stage))
        {
            return known.variable;
        }
        let pointer = Pointer::plain(ty, if is_output { Space::Output } else { Space::Input });
        let mut global = Global::new(name, self.builder.module.types.pointer(pointer), self.builder.span);
        global.attributes.built_in = Some(built_in);
        let variable = self.builder.module.globals.push(global).into();
        self.interface.built_ins.push(Declared { built_in, is_output, stage, variable });
        variable
    }

    /// The value of a built-in input that is a `uint`.
    pub(super) fn read_built_in(&mut self, built_in: BuiltIn, name: &str) -> Value {
        let name = self.intern(name);
        let variable = self.built_in_global(built_in, false, Type::U32, name);
        let value = self.builder.load(variable);
        self.builder.bitcast(value, Type::U32)
    }
}
