//! An entry point's parameters and result, which become variables: it loads its inputs first, and stores its outputs
//! before each return.

use polyshade_base::{Diagnostic, Name, Span};
use polyshade_ir::{
    Access, BuiltIn, EntryPoint, Global, Layout, Op, Pointer, Qualifiers, Scalar, Space, Stage, Type, TypeKind, Value,
};
use smallvec::SmallVec;

use super::built_in::{BuiltInValue, VEC3U};
use super::io::Io;
use crate::Outcome;
use crate::check::{Checker, Operand};
use crate::syntax::ast::{Attribute, Identifier, List};

/// The variable for an entry point's result, or for each of its members.
pub struct Outputs(Vec<Value>);

/// One input or output.
#[derive(Clone, Copy)]
struct Datum {
    io: Io,
    name: Name,
    ty: Type,
}

type Data = SmallVec<[Datum; 8]>;

/// The inputs of the entry point that is being checked, so far.
#[derive(Default)]
pub struct Inputs {
    declared: SmallVec<[Io; 8]>,
    /// The loaded built-in values. A linear index shares those that it is computed from.
    loaded: SmallVec<[(BuiltIn, Value); 4]>,
}

impl Checker<'_> {
    /// The value of an entry point's parameter.
    pub(super) fn input(
        &mut self,
        entry: &EntryPoint,
        inputs: &mut Inputs,
        attributes: List<Attribute>,
        name: Identifier,
        ty: Type,
    ) -> Outcome<Value> {
        let data = self.data(entry.stage, Space::Input, attributes, name, ty)?;
        self.ir.span = name.span;
        let mut values = SmallVec::<[Value; 8]>::new();
        for datum in data {
            inputs.declared.push(datum.io);
            values.push(match datum.io.built_in {
                Some(value) if value.is_linear_index() => self.linear_index(entry, inputs, value)?,
                _ => self.load_input(entry.stage, inputs, datum),
            });
        }
        Ok(if self.ir.module.types.as_struct(ty).is_some() {
            self.ir.emit(Op::Construct, ty, &values)
        } else {
            values[0]
        })
    }

    pub(super) fn finish_inputs(&mut self, inputs: &Inputs) -> Outcome {
        self.check_distinct(inputs.declared.iter())?;
        self.check_built_ins(inputs.declared.iter())
    }

    /// Declares the outputs of an entry point whose result has the type `ty`.
    pub(super) fn outputs(
        &mut self,
        entry: &mut EntryPoint,
        attributes: List<Attribute>,
        ty: Type,
        span: Span,
    ) -> Outcome<Outputs> {
        let name = Identifier { name: self.ir.module.names.intern("output"), span };
        let data =
            if ty == Type::VOID { Data::new() } else { self.data(entry.stage, Space::Output, attributes, name, ty)? };
        self.check_built_ins(data.iter().map(|datum| &datum.io))?;
        let is_position = |datum: &Datum| datum.io.built_in.is_some_and(|value| value.built_in == BuiltIn::Position);
        if entry.stage == Stage::Vertex && !data.iter().any(is_position) {
            return self.error(span, "a vertex shader must return `@builtin(position)`");
        }
        entry.modes.extend(data.iter().filter_map(|datum| Some((datum.io.depth_mode?, Vec::new()))));
        Ok(Outputs(data.iter().map(|&datum| self.declare_datum(entry.stage, Space::Output, datum)).collect()))
    }

    /// Stores an entry point's `result` to its outputs. Any other function gets it back, to return.
    pub(in crate::check) fn deliver(&mut self, result: Operand) -> Option<Value> {
        let Some(Outputs(variables)) = &self.body.outputs else { return Some(result.value) };
        let is_struct = self.ir.module.types.as_struct(result.ty).is_some();
        // A struct that was just constructed need not be taken apart again.
        let made =
            self.ir.draft.code.definition(result.value).filter(|(made, _)| is_struct && made.op == Op::Construct);
        let members: SmallVec<[Value; 8]> = made.map_or(&[][..], |(_, members)| members).into();
        for (&variable, position) in variables.iter().zip(0..) {
            let value = match members.get(position as usize) {
                Some(&member) => member,
                None if is_struct => self.ir.extract(result.value, position),
                None => result.value,
            };
            let is_wrapped = self.ir.pointer_of(variable).pointee != self.ir.type_of(value);
            let place = if is_wrapped { self.ir.access_at(variable, 0) } else { variable };
            self.ir.store(place, value);
        }
        None
    }

    /// The inputs or outputs that one parameter or the result stands for.
    fn data(
        &mut self,
        stage: Stage,
        space: Space,
        attributes: List<Attribute>,
        name: Identifier,
        ty: Type,
    ) -> Outcome<Data> {
        let io = self.io(attributes, ty, false)?;
        let data: Data = match self.ir.kind(ty) {
            TypeKind::Struct(id) => {
                let ios = self.items.struct_io.get(&id).map_or(&[][..], Vec::as_slice);
                let members = self.ir.module.types.members(ty).iter().enumerate();
                members
                    .map(|(at, member)| Datum {
                        io: ios.get(at).copied().unwrap_or_default(),
                        name: member.name,
                        ty: member.ty,
                    })
                    .collect()
            }
            _ => Data::from_slice(&[Datum { io, name: name.name, ty }]),
        };
        for datum in &data {
            if let Some(message) = self.fault_of(datum, stage, space) {
                let error = Diagnostic::error(name.span, message);
                let is_elsewhere = datum.io.is_present() && !io.is_present();
                return Err(self.report(if is_elsewhere { error.note(datum.io.span, "the member") } else { error }));
            }
        }
        Ok(data)
    }

    fn fault_of(&self, datum: &Datum, stage: Stage, space: Space) -> Option<String> {
        let (Datum { io, name, ty }, is_input) = (*datum, space == Space::Input);
        let (name, direction) = (self.name(name), if is_input { "input" } else { "output" });
        let is_flat = io.qualifiers.contains(Qualifiers::FLAT);
        Some(match io.built_in {
            Some(value) if if is_input { value.input_of } else { value.output_of }.contains(&stage) => return None,
            Some(value) => format!("`{}` is not an {direction} of a {} shader", value.name, stage.name()),
            None if io.location.is_none() => format!("`{name}` needs `@location` or `@builtin`"),
            None if stage == Stage::Compute => "a compute shader has only built-in inputs".into(),
            None if io.blend_source.is_some() && (is_input || stage != Stage::Fragment) => {
                "`@blend_src` applies only to a fragment shader's outputs".into()
            }
            None if is_interpolated(stage, space) && !is_flat && ty.scalar().is_some_and(Scalar::is_integer) => {
                format!("`{name}` is an integer, so it needs `@interpolate(flat)`")
            }
            None => return None,
        })
    }

    fn check_built_ins<'io>(&mut self, ios: impl Iterator<Item = &'io Io>) -> Outcome {
        let mut seen = SmallVec::<[(&BuiltInValue, Span); 8]>::new();
        for (value, span) in ios.filter_map(|io| Some((io.built_in?, io.span))) {
            if let Some(&(_, first)) = seen.iter().find(|(known, _)| std::ptr::eq(*known, value)) {
                let error = Diagnostic::error(span, format!("the entry point has `{}` twice", value.name));
                return Err(self.report(error.note(first, "first given here")));
            }
            seen.push((value, span));
        }
        Ok(())
    }

    fn declare_datum(&mut self, stage: Stage, space: Space, Datum { io, name, ty }: Datum) -> Value {
        let built_in = match io.built_in.map(|value| value.built_in) {
            Some(BuiltIn::Position) if space == Space::Input => Some(BuiltIn::FragCoord),
            built_in => built_in,
        };
        let pointee = if built_in == Some(BuiltIn::SampleMask) { self.ir.module.types.array(ty, 1) } else { ty };
        let access = if space == Space::Input { Access::Read } else { Access::ReadWrite };
        let pointer = self.ir.module.types.pointer(Pointer { pointee, space, access, layout: Layout::NONE });
        let mut global = Global::new(name, pointer, io.span);
        let attributes = &mut global.attributes;
        (attributes.built_in, attributes.location, attributes.blend_source) = (built_in, io.location, io.blend_source);
        if is_interpolated(stage, space) && built_in != Some(BuiltIn::FragCoord) {
            attributes.qualifiers = io.qualifiers;
            // Vulkan asks this of built-in inputs too.
            if space == Space::Input && ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::F64) {
                attributes.qualifiers |= Qualifiers::FLAT;
            }
        }
        let variable = self.ir.module.globals.push(global).into();
        self.body.static_uses.push(variable);
        variable
    }

    fn load_input(&mut self, stage: Stage, inputs: &mut Inputs, datum: Datum) -> Value {
        let built_in = datum.io.built_in.map(|value| value.built_in);
        if let Some(&(_, known)) = inputs.loaded.iter().find(|(known, _)| Some(*known) == built_in) {
            return known;
        }
        let variable = self.declare_datum(stage, Space::Input, datum);
        let place = if built_in == Some(BuiltIn::SampleMask) { self.ir.access_at(variable, 0) } else { variable };
        let value = self.ir.emit(Op::Load, datum.ty, &[place]);
        inputs.loaded.extend(built_in.map(|built_in| (built_in, value)));
        value
    }

    /// `x + width * (y + height * z)`, in the grid of workgroups or of all invocations.
    fn linear_index(&mut self, entry: &EntryPoint, inputs: &mut Inputs, index: &BuiltInValue) -> Outcome<Value> {
        let [id, count] = [index.built_in, BuiltIn::NumWorkgroups].map(|built_in| {
            let value =
                super::built_in::BUILT_IN_VALUES.iter().find(|value| value.built_in == built_in && value.ty == VEC3U);
            let io = Io { built_in: value, span: self.ir.span, ..Io::default() };
            let name = self.ir.module.names.intern(value.map_or("", |value| value.name));
            self.load_input(entry.stage, inputs, Datum { io, name, ty: VEC3U })
        });
        let mut linear = self.ir.extract(id, 2);
        for axis in [1, 0] {
            let mut extent = self.ir.extract(count, axis);
            if index.built_in == BuiltIn::GlobalInvocationId {
                let size = self.ir.convert(entry.workgroup_size.ok_or(crate::Reported)?[axis as usize], Scalar::U32);
                extent = self.ir.op(Op::Mul, &[extent, size]);
            }
            let (outer, inner) = (self.ir.op(Op::Mul, &[linear, extent]), self.ir.extract(id, axis));
            linear = self.ir.op(Op::Add, &[outer, inner]);
        }
        if index.built_in == BuiltIn::WorkgroupId {
            self.graph.note_workgroup_index(linear);
        }
        Ok(linear)
    }
}

/// Whether this is the side of a stage that faces the rasterizer.
fn is_interpolated(stage: Stage, space: Space) -> bool {
    matches!((stage, space), (Stage::Vertex, Space::Output) | (Stage::Fragment, Space::Input))
}
