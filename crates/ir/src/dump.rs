//! The module as serde data, with names, types and operands spelled as in the text form. The shape is unstable.

use polyshade_base::Handle;
use serde::{Serialize, Serializer};

use crate::text::Printer;
use crate::{Attributes, Code, Layout, LayoutKind, Module, Type, Value};

#[derive(Serialize)]
#[serde(rename = "Module")]
struct Dump<'m> {
    structs: Vec<Struct<'m>>,
    overrides: Vec<Override<'m>>,
    deferred: Vec<Instruction<'m>>,
    globals: Vec<Global<'m>>,
    functions: Vec<Function<'m>>,
    entry_points: Vec<EntryPoint<'m>>,
}

#[derive(Serialize)]
struct Struct<'m> {
    name: &'m str,
    members: Vec<Member<'m>>,
}

#[derive(Serialize)]
struct Member<'m> {
    name: &'m str,
    ty: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    attributes: String,
}

#[derive(Serialize)]
struct Override<'m> {
    name: &'m str,
    ty: String,
    id: Option<u32>,
    default: Option<String>,
}

#[derive(Serialize)]
struct Global<'m> {
    name: &'m str,
    ty: String,
    space: Option<String>,
    set: Option<u32>,
    binding: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    attributes: String,
    initializer: Option<String>,
    layout: Option<Placement<'m>>,
}

/// A layout together with its type. A struct's members are spelled out down to [`PLACEMENT_DEPTH`].
#[derive(Serialize)]
enum Placement<'m> {
    Matrix { stride: u32, row_major: bool },
    Array { stride: u32, element: Option<Box<Self>> },
    Struct { size: u32, members: Vec<Offset<'m>> },
}

#[derive(Serialize)]
struct Offset<'m> {
    name: &'m str,
    offset: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    layout: Option<Placement<'m>>,
}

/// Levels of layouts that are shown. Serializers limit their recursion.
const PLACEMENT_DEPTH: usize = 12;

#[derive(Serialize)]
struct Function<'m> {
    name: &'m str,
    result: String,
    code: Vec<Instruction<'m>>,
}

#[derive(Serialize)]
struct Instruction<'m> {
    index: usize,
    op: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'m str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ty: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operands: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<&'static str>,
}

#[derive(Serialize)]
struct EntryPoint<'m> {
    name: &'m str,
    stage: &'static str,
    function: String,
    workgroup_size: Option<[String; 3]>,
    modes: Vec<(String, Vec<String>)>,
}

impl Serialize for Module {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Dumper { module: self, printer: Printer::new(self) }.dump().serialize(serializer)
    }
}

struct Dumper<'m> {
    module: &'m Module,
    printer: Printer<'m>,
}

impl<'m> Dumper<'m> {
    fn dump(&self) -> Dump<'m> {
        let Self { module, printer } = self;
        let member = |member: &crate::Member| Member {
            name: &module.names[member.name],
            ty: printer.ty(member.ty),
            attributes: member.attributes.as_ref().map_or(String::new(), |attributes| self.attributes(attributes)),
        };
        let structs = module.types.structs.iter().map(|declaration| Struct {
            name: &module.names[declaration.name],
            members: declaration.members.iter().map(member).collect(),
        });
        let overrides = module.overrides.iter().map(|declaration| Override {
            name: &module.names[declaration.name],
            ty: printer.ty(declaration.ty),
            id: declaration.id,
            default: declaration.default.present().map(|value| printer.value(value)),
        });
        let functions = module.functions.iter().map(|function| Function {
            name: &module.names[function.name],
            result: printer.ty(function.result),
            code: self.code(&function.code),
        });
        let entry_points = module.entry_points.iter().map(|entry| EntryPoint {
            name: &module.names[entry.name],
            stage: entry.stage.name(),
            function: printer.value(entry.function.into()),
            workgroup_size: entry.workgroup_size.map(|size| size.map(|extent| printer.value(extent))),
            modes: entry.modes.iter().map(|(mode, operands)| (format!("{mode:?}"), self.values(operands))).collect(),
        });
        Dump {
            structs: structs.collect(),
            overrides: overrides.collect(),
            deferred: self.code(&module.deferred),
            globals: module.globals.iter().map(|global| self.global(global)).collect(),
            functions: functions.collect(),
            entry_points: entry_points.collect(),
        }
    }

    fn values(&self, values: &[Value]) -> Vec<String> {
        let spell = |&value: &Value| match value.as_constant().map(|whole| (whole, self.module.constants.kind(whole))) {
            Some((whole, crate::ConstantKind::Aggregate(_))) => {
                format!("&{}: {}", whole.index(), self.printer.ty(self.module.constants.ty(whole)))
            }
            _ => self.printer.value(value),
        };
        values.iter().map(spell).collect()
    }

    fn attributes(&self, attributes: &Attributes) -> String {
        let mut text = String::new();
        self.printer.attributes(&mut text, attributes).expect("a string takes any text");
        text.trim_start().to_owned()
    }

    fn global(&self, global: &crate::Global) -> Global<'m> {
        let pointer = self.module.types.as_pointer(global.ty);
        Global {
            name: &self.module.names[global.name],
            ty: self.printer.ty(pointer.map_or(global.ty, |pointer| pointer.pointee)),
            space: pointer.map(|pointer| format!("{:?} {:?}", pointer.space, pointer.access)),
            set: global.binding.map(|binding| binding.set),
            binding: global.binding.map(|binding| binding.binding),
            attributes: self.attributes(&global.attributes),
            initializer: global.initializer.present().map(|value| self.printer.value(value)),
            layout: pointer.and_then(|pointer| self.placement(pointer.pointee, pointer.layout, PLACEMENT_DEPTH)),
        }
    }

    fn placement(&self, ty: Type, layout: Layout, depth: usize) -> Option<Placement<'m>> {
        let (module, depth) = (self.module, depth.checked_sub(1)?);
        if let crate::TypeKind::BufferArray(buffer, _) = module.types.kind(ty) {
            return self.placement(buffer, layout, depth);
        }
        Some(match *module.layouts.kind(layout) {
            LayoutKind::None | LayoutKind::Column { .. } => return None,
            LayoutKind::Matrix { stride, row_major } => Placement::Matrix { stride, row_major },
            LayoutKind::Array { stride, element } => {
                let element = self.placement(module.types.part(ty, 0)?, element, depth).map(Box::new);
                Placement::Array { stride, element }
            }
            LayoutKind::Struct { size, ref members } => {
                let members = module.types.members(ty).iter().zip(members).map(|(member, place)| Offset {
                    name: &module.names[member.name],
                    offset: place.offset,
                    layout: self.placement(member.ty, place.layout, depth),
                });
                Placement::Struct { size, members: members.collect() }
            }
        })
    }

    fn code(&self, code: &Code) -> Vec<Instruction<'m>> {
        let instruction = |(index, instruction): (usize, &crate::Instruction)| Instruction {
            index,
            op: instruction.op.name(),
            name: code.name(index).map(|name| &self.module.names[name]),
            ty: (instruction.ty != Type::VOID).then(|| self.printer.ty(instruction.ty)),
            operands: self.values(code.operands(instruction)),
            flags: instruction.flags.iter_names().map(|(name, _)| name).collect(),
        };
        code.instructions().iter().enumerate().map(instruction).collect()
    }
}
