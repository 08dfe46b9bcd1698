//! Parses declarations.

use polyshade_base::{Diagnostic, Handle, HashMap, Name, Span};

use super::tokens::{Parsed, Tokens, name_in};
use crate::{
    Attributes, Binding, Constant, EntryPoint, Function, FunctionId, Global, GlobalId, Layout, Member, Module,
    Override, Qualifiers, Raw, RawOperand, Requirements, Stage, Struct, Type, TypeKind, Value,
};

/// Reads the text form, whose first byte has the offset `start` in its source map. The result is not verified.
pub fn parse(text: &str, start: u32) -> Result<Module, Diagnostic> {
    let (module, values, layouts, structs, constants) = Default::default();
    let mut parser = Parser { tokens: Tokens::new(text, start), module, values, layouts, structs, constants, depth: 0 };
    parser.find_labels()?;
    while parser.tokens.eat("\n") {}
    while !parser.tokens.peek().is_empty() {
        parser.declaration()?;
        parser.tokens.end_line()?;
    }
    Ok(parser.module)
}

pub(super) struct Parser<'s> {
    pub tokens: Tokens<'s>,
    pub module: Module,
    /// The globals, the functions, and the results so far of the current function.
    pub values: HashMap<&'s str, Value>,
    pub layouts: HashMap<&'s str, Layout>,
    /// The structs. Each gets its type when it is first mentioned or has been declared.
    pub structs: HashMap<&'s str, crate::StructId>,
    pub constants: HashMap<&'s str, Constant>,
    /// How many types are open.
    pub depth: usize,
}

impl<'s> Parser<'s> {
    /// Numbers the globals, functions and structs, which may be used before they are declared.
    fn find_labels(&mut self) -> Parsed {
        let (mut globals, mut functions) = (0, 0);
        while !self.tokens.peek().is_empty() {
            let (keyword, label) = (self.tokens.peek(), self.tokens.ahead(1));
            self.tokens.at += 1;
            let next = |count: &mut usize| std::mem::replace(count, *count + 1);
            let is_repeated = match (keyword, label.chars().next()) {
                ("global", Some('@')) => self.values.insert(label, GlobalId::new(next(&mut globals)).into()).is_some(),
                ("fn", Some('@')) => self.values.insert(label, FunctionId::new(next(&mut functions)).into()).is_some(),
                ("struct", Some('!')) => {
                    let (span, name) = (self.tokens.span(), self.label('!')?);
                    let id =
                        self.module.types.structs.push(Struct { name, members: Vec::new(), is_block: false, span });
                    self.tokens.at -= 1;
                    self.structs.insert(label, id).is_some()
                }
                _ => false,
            };
            if is_repeated {
                return Err(Diagnostic::error(self.tokens.span(), format!("`{label}` is declared twice")));
            }
        }
        self.tokens.at = 0;
        Ok(())
    }

    fn declaration(&mut self) -> Parsed {
        let declare: fn(&mut Self) -> Parsed = match self.tokens.peek() {
            "requires" => |this| this.requirements().map(|requirements| this.module.requirements = requirements),
            "layout" => Self::declare_layout,
            "struct" => Self::declare_struct,
            "const" => Self::declare_constant,
            "raw" => Self::declare_raw,
            "override" => Self::declare_override,
            "deferred" => |this| this.code('$').map(|code| this.module.deferred = code),
            "global" => Self::declare_global,
            "fn" => Self::declare_function,
            "entry" => Self::declare_entry_point,
            _ => return Err(self.tokens.expected("a declaration")),
        };
        self.tokens.at += 1;
        declare(self)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        self.tokens.take("a name", name_in).map(|name| self.module.names.intern(&name))
    }

    fn label(&mut self, sigil: char) -> Parsed<Name> {
        let name = self.tokens.take(&format!("`{sigil}` and a name"), |token| name_in(token.strip_prefix(sigil)?))?;
        Ok(self.module.names.intern(&name))
    }

    /// Items with commas between them, in the brackets of `pair`.
    pub fn list<T>(&mut self, pair: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let ((open, close), mut items) = (pair.split_at(1), Vec::new());
        self.tokens.expect(open)?;
        while !self.tokens.eat(close) {
            if !items.is_empty() {
                self.tokens.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The argument of `keyword`, if that is next.
    pub fn argument<T>(&mut self, keyword: &str, item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if !self.tokens.eat(keyword) {
            return Ok(None);
        }
        self.tokens.expect("(")?;
        let argument = item(self)?;
        self.tokens.expect(")").map(|()| Some(argument))
    }

    pub fn number(&mut self) -> Parsed<u32> {
        self.tokens.parse("a number")
    }

    /// A name, a colon and a type.
    fn typed(&mut self, name: impl FnOnce(&mut Self) -> Parsed<Name>) -> Parsed<(Span, Name, Type)> {
        let (span, name) = (self.tokens.span(), name(self)?);
        self.tokens.expect(":")?;
        Ok((span, name, self.ty()?))
    }

    fn initializer(&mut self) -> Parsed<Value> {
        if self.tokens.eat("=") { self.value() } else { Ok(Value::NONE) }
    }

    fn requirements(&mut self) -> Parsed<Requirements> {
        let mut requirements = Requirements::default();
        while let Some(capability) = self.argument("capability", |this| this.tokens.parse("a capability"))? {
            requirements.capabilities.push(capability);
        }
        while let Some(number) = self.argument("numbered_capability", |this| this.tokens.parse("a number"))? {
            requirements.add_number(number);
        }
        while let Some(extension) = self.argument("extension", Self::name)? {
            requirements.extensions.push(extension);
        }
        Ok(requirements)
    }

    fn declare_struct(&mut self) -> Parsed {
        let id = self.tokens.take("`!` and a name", |label| self.structs.get(label).copied())?;
        self.module.types.structs[id].is_block = self.tokens.eat("block");
        self.tokens.expect("{")?;
        self.tokens.end_line()?;
        while !self.tokens.eat("}") {
            let ((_, name, ty), attributes) = (self.typed(Self::name)?, self.attributes()?);
            let attributes = (attributes != Attributes::default()).then(|| Box::new(attributes));
            self.module.types.structs[id].members.push(Member { name, ty, attributes });
            self.tokens.end_line()?;
        }
        self.module.types.intern(TypeKind::Struct(id));
        Ok(())
    }

    fn declare_constant(&mut self) -> Parsed {
        let label = self.tokens.take("`&` and a number", |label| label.starts_with('&').then_some(label))?;
        self.tokens.expect("=")?;
        let (span, ty, parts) = (self.tokens.span(), self.ty()?, self.list("()", Self::constant)?);
        if ty.is_numeric() {
            return Err(Diagnostic::error(span, "only an array or a struct is declared as a constant"));
        }
        self.constants.insert(label, self.module.constants.aggregate(ty, &parts));
        Ok(())
    }

    fn declare_raw(&mut self) -> Parsed {
        self.tokens.expect(&self.module.raw.len().to_string())?;
        self.tokens.expect("=")?;
        let operand = |this: &mut Self| match this.tokens.take("an operand", Some)? {
            "_" => Ok(RawOperand::Next),
            "value" => this.value().map(RawOperand::Value),
            "type" => this.ty().map(RawOperand::Type),
            "word" => this.number().map(RawOperand::Word),
            "text" => this.name().map(RawOperand::Text),
            _ => Err(this.tokens.expected("`_`, `value`, `type`, `word` or `text` before this")),
        };
        let (opcode, operands) = (self.number()?, self.list("()", operand)?);
        let (instruction_set, requirements) = (self.argument("set", Self::name)?, self.requirements()?);
        self.module.raw.push(Raw { opcode, instruction_set, operands, requirements });
        Ok(())
    }

    fn declare_override(&mut self) -> Parsed {
        let ((span, name, ty), id) = (self.typed(Self::name)?, self.argument("id", Self::number)?);
        let (preserved, default) = (self.tokens.eat("preserved"), self.initializer()?);
        self.module.overrides.push(Override { name, id, ty, default, preserved, span });
        Ok(())
    }

    fn declare_global(&mut self) -> Parsed {
        let (span, name, ty) = self.typed(|this| this.label('@'))?;
        let binding = self.argument("binding", |this| {
            let set = this.number()?;
            this.tokens.expect(",")?;
            Ok(Binding { set, binding: this.number()? })
        })?;
        let (attributes, initializer) = (self.attributes()?, self.initializer()?);
        self.module.globals.push(Global { name, ty, initializer, binding, attributes, span });
        Ok(())
    }

    fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes {
            built_in: self.argument("built_in", |this| this.tokens.parse("a built-in value"))?,
            location: self.argument("location", Self::number)?,
            component: self.argument("component", Self::number)?,
            blend_source: self.argument("blend_source", Self::number)?,
            input_attachment: self.argument("input_attachment", Self::number)?,
            semantic: self.argument("semantic", Self::name)?,
            counter_of: self.argument("counter_of", |this| {
                this.tokens.take("a global", |label| this.values.get(label)?.as_global())
            })?,
            ..Attributes::default()
        };
        while let Some(qualifier) = self.tokens.take_if(|word| Qualifiers::from_name(&word.to_uppercase())) {
            attributes.qualifiers |= qualifier;
        }
        while self.tokens.eat("decoration") {
            attributes.decorations.push((self.tokens.parse("a decoration")?, self.list("()", Self::number)?));
        }
        Ok(attributes)
    }

    fn declare_function(&mut self) -> Parsed {
        let (span, name) = (self.tokens.span(), self.label('@')?);
        let result = if self.tokens.eat(":") { self.ty()? } else { Type::VOID };
        let static_uses = if self.tokens.eat("uses") { self.list("()", Self::value)? } else { Vec::new() };
        let code = self.code('%')?;
        self.module.functions.push(Function { name, result, code, static_uses, span });
        Ok(())
    }

    fn declare_entry_point(&mut self) -> Parsed {
        let name = self.name()?;
        let is_stage = |word: &str| Stage::ALL.iter().copied().find(|stage| stage.name().replace('-', "_") == word);
        let stage = self.tokens.take("a stage", is_stage)?;
        let function = self.tokens.take("a function", |label| match self.values.get(label)?.kind() {
            crate::ValueKind::Function(function) => Some(function),
            _ => None,
        })?;
        let mut workgroup_size = None;
        if self.tokens.eat("workgroup_size") {
            let expected = self.tokens.expected("three extents");
            workgroup_size = Some(self.list("()", Self::value)?.try_into().map_err(|_| expected)?);
        }
        let (subgroup_size, mut modes) = (self.argument("subgroup_size", Self::value)?, Vec::new());
        while self.tokens.eat("mode") {
            modes.push((self.tokens.parse("an execution mode")?, self.list("()", Self::value)?));
        }
        self.module.entry_points.push(EntryPoint { name, stage, function, workgroup_size, subgroup_size, modes });
        Ok(())
    }
}
