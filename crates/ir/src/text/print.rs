//! Prints declarations and types.

use std::fmt::{self, Display, Write};

use polyshade_base::{Arena, Handle, HashSet, Name};

use super::spelling::{self, word_for};
use crate::{
    Access, Attributes, Constant, ConstantKind, EntryPoint, FunctionId, GlobalId, Image, ImageClass, Layout,
    LayoutKind, Length, Module, Pointer, Raw, RawOperand, Requirements, SamplerKind, Space, StructId, Type, TypeKind,
};

/// The text form of `module`, which need not be valid.
pub fn print(module: &Module) -> String {
    let mut text = String::new();
    Printer::new(module).module(&mut text).expect("a string takes any text");
    text
}

/// Knows the distinct label of each declaration.
pub(crate) struct Printer<'m> {
    pub(super) module: &'m Module,
    pub(super) globals: Arena<GlobalId, String>,
    pub(super) functions: Arena<FunctionId, String>,
    structs: Arena<StructId, String>,
}

/// `items` with commas between them.
pub(super) fn list<I: IntoIterator<Item: Display> + Clone>(items: I) -> impl Display {
    fmt::from_fn(move |out| {
        let mut separators = std::iter::once("").chain(std::iter::repeat(", "));
        items
            .clone()
            .into_iter()
            .zip(&mut separators)
            .try_for_each(|(item, separator)| write!(out, "{separator}{item}"))
    })
}

fn quoted(text: &str) -> impl Display {
    fmt::from_fn(move |out| {
        out.write_char('"')?;
        for character in text.chars() {
            match character.is_control() || matches!(character, '"' | '\\') {
                true => write!(out, "\\{:02x}", u32::from(character))?,
                false => out.write_char(character)?,
            }
        }
        out.write_char('"')
    })
}

/// A name, in quotes unless it is a plain word.
fn word(text: &str) -> String {
    let is_plain =
        text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(spelling::is_word_character);
    if is_plain { text.to_owned() } else { quoted(text).to_string() }
}

/// The label of something called `name`: the name, with `number` if it is among those `taken`.
pub(super) fn label(module: &Module, taken: &mut HashSet<Name>, name: Name, number: usize) -> String {
    let name_alone = word(&module.names[name]);
    if taken.insert(name) { name_alone } else { format!("{name_alone}.{number}") }
}

impl<'m> Printer<'m> {
    pub(crate) fn new(module: &'m Module) -> Self {
        let labels = |names: &mut dyn Iterator<Item = Name>| {
            let mut taken = HashSet::default();
            names.enumerate().map(|(number, name)| label(module, &mut taken, name, number)).collect::<Vec<_>>()
        };
        let functions = module.functions.iter().map(|function| function.name);
        let mut globals = labels(&mut module.globals.iter().map(|global| global.name).chain(functions));
        let functions = globals.split_off(module.globals.len()).into();
        let structs = labels(&mut module.types.structs.iter().map(|declaration| declaration.name)).into();
        Self { module, globals: globals.into(), functions, structs }
    }

    fn module(&self, out: &mut String) -> fmt::Result {
        let module = self.module;
        if module.requirements != Requirements::default() {
            writeln!(out, "requires{}", self.requirements(&module.requirements))?;
        }
        (1..module.layouts.count()).try_for_each(|index| self.layout(out, Layout::new(index)))?;
        module.types.structs.handles().try_for_each(|id| self.declare_struct(out, id))?;
        for constant in (0..module.constants.count()).map(Constant::new) {
            if let ConstantKind::Aggregate(parts) = module.constants.kind(constant) {
                let (ty, parts) = (module.constants.ty(constant), parts.iter().map(|&part| self.constant(part)));
                writeln!(out, "const &{} = {}({})", constant.index(), self.ty(ty), list(parts))?;
            }
        }
        module.raw.iter().enumerate().try_for_each(|(index, raw)| self.raw(out, index, raw))?;
        for declaration in module.overrides.iter() {
            write!(out, "override {}: {}", word(&module.names[declaration.name]), self.ty(declaration.ty))?;
            declaration.id.map_or(Ok(()), |id| write!(out, " id({id})"))?;
            out.push_str(if declaration.preserved { " preserved" } else { "" });
            declaration.default.present().map_or(Ok(()), |value| write!(out, " = {}", self.value(value)))?;
            out.push('\n');
        }
        if !module.deferred.is_empty() {
            out.push_str("deferred {\n");
            self.code(out, &module.deferred, '$')?;
        }
        module.globals.handles().try_for_each(|id| self.global(out, id))?;
        module.functions.handles().try_for_each(|id| self.function(out, id))?;
        out.push_str(if module.entry_points.is_empty() { "" } else { "\n" });
        module.entry_points.iter().try_for_each(|entry| self.entry_point(out, entry))
    }

    fn layout(&self, out: &mut String, layout: Layout) -> fmt::Result {
        write!(out, "layout {} = ", layout_label(layout))?;
        match *self.module.layouts.kind(layout) {
            LayoutKind::None => writeln!(out, "_"),
            LayoutKind::Column { stride } => writeln!(out, "column({stride})"),
            LayoutKind::Matrix { stride, row_major: false } => writeln!(out, "column_major({stride})"),
            LayoutKind::Matrix { stride, row_major: true } => writeln!(out, "row_major({stride})"),
            LayoutKind::Array { stride, element } => writeln!(out, "array({stride}, {})", layout_label(element)),
            LayoutKind::Struct { size, ref members } => {
                let members =
                    members.iter().map(|member| format!("{}: {}", member.offset, layout_label(member.layout)));
                writeln!(out, "struct({size}) {{{}}}", list(members))
            }
        }
    }

    fn declare_struct(&self, out: &mut String, id: StructId) -> fmt::Result {
        let declaration = &self.module.types.structs[id];
        writeln!(out, "struct !{}{} {{", self.structs[id], if declaration.is_block { " block" } else { "" })?;
        for member in &declaration.members {
            write!(out, "  {}: {}", word(&self.module.names[member.name]), self.ty(member.ty))?;
            member.attributes.as_ref().map_or(Ok(()), |attributes| self.attributes(out, attributes))?;
            out.push('\n');
        }
        writeln!(out, "}}")
    }

    fn requirements(&self, requirements: &Requirements) -> String {
        let capabilities = requirements.capabilities.iter().map(|capability| format!(" capability({capability:?})"));
        let extension = |&name: &Name| format!(" extension({})", quoted(&self.module.names[name]));
        let newer = requirements.newer_capabilities.iter().map(|number| format!(" numbered_capability({number})"));
        capabilities.chain(newer).chain(requirements.extensions.iter().map(extension)).collect()
    }

    fn raw(&self, out: &mut String, index: usize, raw: &Raw) -> fmt::Result {
        let operands = raw.operands.iter().map(|&operand| match operand {
            RawOperand::Next => "_".to_owned(),
            RawOperand::Value(value) => format!("value {}", self.value(value)),
            RawOperand::Type(ty) => format!("type {}", self.ty(ty)),
            RawOperand::Word(word) => format!("word {word}"),
            RawOperand::Text(text) => format!("text {}", quoted(&self.module.names[text])),
        });
        write!(out, "raw {index} = {}({})", raw.opcode, list(operands))?;
        raw.instruction_set.map_or(Ok(()), |set| write!(out, " set({})", quoted(&self.module.names[set])))?;
        writeln!(out, "{}", self.requirements(&raw.requirements))
    }

    fn global(&self, out: &mut String, id: GlobalId) -> fmt::Result {
        let global = &self.module.globals[id];
        write!(out, "global @{}: {}", self.globals[id], self.ty(global.ty))?;
        global.binding.map_or(Ok(()), |at| write!(out, " binding({}, {})", at.set, at.binding))?;
        self.attributes(out, &global.attributes)?;
        global.initializer.present().map_or(Ok(()), |value| write!(out, " = {}", self.value(value)))?;
        writeln!(out)
    }

    pub(crate) fn attributes(&self, out: &mut String, attributes: &Attributes) -> fmt::Result {
        attributes.built_in.map_or(Ok(()), |built_in| write!(out, " built_in({built_in:?})"))?;
        let numbers = [
            ("location", attributes.location),
            ("component", attributes.component),
            ("blend_source", attributes.blend_source),
            ("input_attachment", attributes.input_attachment),
        ];
        for (name, number) in numbers {
            number.map_or(Ok(()), |number| write!(out, " {name}({number})"))?;
        }
        attributes.semantic.map_or(Ok(()), |name| write!(out, " semantic({})", quoted(&self.module.names[name])))?;
        attributes.counter_of.map_or(Ok(()), |buffer| write!(out, " counter_of({})", self.value(buffer.into())))?;
        attributes.qualifiers.iter_names().try_for_each(|(name, _)| write!(out, " {}", name.to_lowercase()))?;
        let mut decorations = attributes.decorations.iter();
        decorations.try_for_each(|(decoration, operands)| write!(out, " decoration {decoration:?}({})", list(operands)))
    }

    fn function(&self, out: &mut String, id: FunctionId) -> fmt::Result {
        let function = &self.module.functions[id];
        write!(out, "{}fn @{}", if out.is_empty() { "" } else { "\n" }, self.functions[id])?;
        if function.result != Type::VOID {
            write!(out, ": {}", self.ty(function.result))?;
        }
        if !function.static_uses.is_empty() {
            write!(out, " uses({})", list(function.static_uses.iter().map(|&value| self.value(value))))?;
        }
        out.push_str(" {\n");
        self.code(out, &function.code, '%')
    }

    fn entry_point(&self, out: &mut String, entry: &EntryPoint) -> fmt::Result {
        let (name, stage) = (quoted(&self.module.names[entry.name]), entry.stage.name().replace('-', "_"));
        write!(out, "entry {name} {stage} {}", self.value(entry.function.into()))?;
        if let Some(size) = &entry.workgroup_size {
            write!(out, " workgroup_size({})", list(size.iter().map(|&value| self.value(value))))?;
        }
        entry.subgroup_size.map_or(Ok(()), |size| write!(out, " subgroup_size({})", self.value(size)))?;
        for (mode, operands) in &entry.modes {
            write!(out, " mode {mode:?}({})", list(operands.iter().map(|&value| self.value(value))))?;
        }
        writeln!(out)
    }

    pub(super) fn text(&self, name: Name) -> impl Display {
        quoted(&self.module.names[name])
    }

    pub(crate) fn ty(&self, ty: Type) -> String {
        let length = |length| match length {
            Length::Fixed(count) => format!(", {count}"),
            Length::Runtime => String::new(),
            Length::Deferred(value) => format!(", {}", self.value(value)),
        };
        match self.module.types.kind(ty) {
            TypeKind::Void => "void".into(),
            TypeKind::Error => "error".into(),
            TypeKind::Scalar(scalar) => scalar.name().into(),
            TypeKind::Vector(scalar, size) => format!("vec{size}<{}>", scalar.name()),
            TypeKind::Matrix(scalar, columns, rows) => format!("mat{columns}x{rows}<{}>", scalar.name()),
            TypeKind::Atomic(scalar) => format!("atomic<{}>", scalar.name()),
            TypeKind::Array(element, count) => format!("array<{}{}>", self.ty(element), length(count)),
            TypeKind::BufferArray(element, count) => format!("buffers<{}{}>", self.ty(element), length(count)),
            TypeKind::Bytes(count) => format!("bytes<u8{}>", length(count)),
            TypeKind::Struct(id) => format!("!{}", self.structs[id]),
            TypeKind::Pointer(pointer) => self.pointer(pointer),
            TypeKind::Image(image) => format!("image<{}>", image_arguments(image)),
            TypeKind::Combined(image) => format!("combined<{}>", image_arguments(image)),
            TypeKind::Sampler(SamplerKind::Filtering) => "sampler".into(),
            TypeKind::Sampler(SamplerKind::Comparison) => "sampler_comparison".into(),
            TypeKind::AccelerationStructure => "acceleration_structure".into(),
            TypeKind::RayQuery => "ray_query".into(),
            TypeKind::Raw(id) => format!("raw<{}>", id.index()),
        }
    }

    fn pointer(&self, pointer: Pointer) -> String {
        let space = match pointer.space {
            Space::Raw(class) => format!("{class:?}"),
            space => word_for(spelling::SPACES, space).unwrap_or_default().to_owned(),
        };
        let mut arguments = vec![space, self.ty(pointer.pointee)];
        if pointer.access != Access::ReadWrite {
            arguments.extend(word_for(spelling::ACCESSES, pointer.access).map(String::from));
        }
        if pointer.layout != Layout::NONE {
            arguments.push(layout_label(pointer.layout));
        }
        format!("ptr<{}>", list(&arguments))
    }
}

fn layout_label(layout: Layout) -> String {
    if layout == Layout::NONE { "_".into() } else { format!("#{}", layout.index()) }
}

fn image_arguments(image: Image) -> String {
    let mut words = vec![word_for(spelling::DIMENSIONS, image.dimension), Some(image.scalar.name())];
    words.extend([image.arrayed.then_some("arrayed"), image.multisampled.then_some("multisampled")]);
    match image.class {
        ImageClass::Storage(format, access) => {
            words.extend([Some(format.name()), word_for(spelling::ACCESSES, access)])
        }
        class => words.push(word_for(spelling::CLASSES, class)),
    }
    list(words.iter().flatten()).to_string()
}
