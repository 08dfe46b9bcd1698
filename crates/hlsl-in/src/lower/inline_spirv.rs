//! The `vk::ext_` attributes and `vk::SpirvType`, with which a source spells out SPIR-V.

use polyshade_base::{Handle, Span};
use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use polyshade_ir::spirv::{Op as Spv, StorageClass};
use polyshade_ir::{BuiltIn, Decoration, Op, Raw, RawId, RawOperand, Requirements, Space, Type, Value};
use smallvec::SmallVec;

use super::call::Arg;
use super::overload::Signature;
use super::{Lowerer, Operand, Repr};
use crate::syntax::{Attr, Attribute, AttributeKind, Modifiers};
use crate::types::{Argument, Instance, Kind, Object, Ty};

impl Lowerer<'_> {
    /// The enumerant that the first argument of `attribute` is.
    pub(super) fn enumerant<T>(&mut self, attribute: &Attribute, from_number: fn(u32) -> Option<T>) -> Outcome<T> {
        let number = self.attribute_number(attribute, 0)?;
        from_number(number)
            .ok_or_else(|| Failure::new(attribute.span, format!("SPIR-V has no such number as {number} here")))
    }

    fn requirements(&mut self, decl: DeclId) -> Outcome<Requirements> {
        let mut requirements = Requirements::default();
        for attribute in self.syntax.attributes_of(decl) {
            match attribute.kind {
                AttributeKind::Named(Attr::Capability) => requirements.add_number(self.attribute_number(attribute, 0)?),
                AttributeKind::Named(Attr::Extension) => {
                    requirements.extensions.push(self.attribute_text(attribute, 0)?)
                }
                _ => {}
            }
        }
        Ok(requirements)
    }

    /// Adds the capabilities and extensions that `decl` asks for to the module.
    pub(super) fn require_all(&mut self, decl: DeclId) -> Outcome<()> {
        let requirements = self.requirements(decl)?;
        self.builder.module.requirements.add(requirements);
        Ok(())
    }

    pub(super) fn decorations(&mut self, decl: DeclId) -> Outcome<Vec<(Decoration, Vec<u32>)>> {
        let mut decorations = Vec::new();
        for attribute in
            self.syntax.attributes_of(decl).iter().filter(|it| it.kind == AttributeKind::Named(Attr::Decorate))
        {
            let operands =
                (1..self.ast[attribute.arguments].len()).map(|position| self.attribute_number(attribute, position));
            let operands = operands.collect::<Outcome<_>>()?;
            decorations.push((self.enumerant(attribute, Decoration::from_u32)?, operands));
        }
        for attribute in
            self.syntax.attributes_of(decl).iter().filter(|it| it.kind == AttributeKind::Named(Attr::DecorateString))
        {
            let mut words = Vec::new();
            for position in 1..self.ast[attribute.arguments].len() {
                let terminated = [self.text(self.attribute_text(attribute, position)?).as_bytes(), &[0; 4]].concat();
                words.extend(terminated.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
            }
            decorations.push((self.enumerant(attribute, Decoration::from_u32)?, words));
        }
        Ok(decorations)
    }

    /// Warns if `decl`, which SPIR-V may have nothing for, asks for a decoration.
    pub(super) fn ignore_decorations(&mut self, decl: DeclId) {
        if let Some(attribute) = self.syntax.attribute(decl, Attr::Decorate) {
            self.warn(attribute.span, "only globals, fields, inputs and outputs are decorated, so this is ignored");
        }
    }

    pub(super) fn storage_class(&mut self, attribute: &Attribute) -> Outcome<Space> {
        Ok(match self.enumerant(attribute, StorageClass::from_u32)? {
            StorageClass::Private => Space::Private,
            StorageClass::Workgroup => Space::Workgroup,
            StorageClass::Input => Space::Input,
            StorageClass::Output => Space::Output,
            StorageClass::UniformConstant => Space::Handle,
            class => Space::Raw(class),
        })
    }

    /// The variable that `vk::ext_builtin_input` or `vk::ext_builtin_output` makes of a global.
    pub(super) fn built_in_variable(&mut self, id: DeclId, ty: Ty, modifiers: Modifiers) -> Outcome<Option<Operand>> {
        let span = self.syntax[id].span;
        let (attribute, is_output) =
            match [Attr::BuiltInInput, Attr::BuiltInOutput].map(|attr| self.syntax.attribute(id, attr)) {
                [None, None] => return Ok(None),
                [Some(input), None] if modifiers.contains(Modifiers::STATIC | Modifiers::CONST) => (input, false),
                [None, Some(output)] if modifiers.contains(Modifiers::STATIC) => (output, true),
                _ => return fail(span, "a built-in variable is either a `static const` input or a `static` output"),
            };
        let (built_in, lowered) = (self.enumerant(attribute, BuiltIn::from_u32)?, self.lowered(ty)?);
        if !polyshade_ir::built_in_fits(&self.builder.module.types, built_in, lowered) {
            return fail(span, "that built-in value has another type");
        }
        let variable = self.built_in_global(built_in, is_output, lowered, self.syntax[id].name);
        if self.builder.pointer_of(variable).pointee != lowered
            || self.interface.spelled_out.contains(&(built_in, !is_output))
        {
            return fail(span, "this built-in variable is declared already, in another way");
        }
        self.interface.spelled_out.push((built_in, is_output));
        Ok(Some(Operand::place(ty, variable)))
    }

    fn template(&mut self, raw: Raw) -> RawId {
        let known =
            self.builder.module.raw.entries().rev().take(64).find(|(_, known)| **known == raw).map(|(id, _)| id);
        known.unwrap_or_else(|| self.builder.module.raw.push(raw))
    }

    /// Appends an instruction of SPIR-V whose operands are all values.
    pub(super) fn raw(&mut self, opcode: Spv, ty: Type, values: &[Value]) -> Value {
        let operands = vec![RawOperand::Next; values.len()];
        self.emit_raw(
            Raw { opcode: opcode as u32, instruction_set: None, operands, requirements: Requirements::default() },
            ty,
            values,
        )
    }

    fn emit_raw(&mut self, raw: Raw, ty: Type, values: &[Value]) -> Value {
        let terminators = [
            Spv::Kill,
            Spv::TerminateInvocation,
            Spv::IgnoreIntersectionKHR,
            Spv::TerminateRayKHR,
            Spv::EmitMeshTasksEXT,
        ];
        let terminates = raw.instruction_set.is_none() && terminators.iter().any(|&opcode| opcode as u32 == raw.opcode);
        let mut operands = SmallVec::<[Value; 8]>::from_slice(&[Value::literal(self.template(raw).index() as u32)]);
        operands.extend_from_slice(values);
        self.builder.emit(if terminates { Op::RawTerminator } else { Op::Raw }, ty, &operands)
    }

    /// A call of a function that `vk::ext_instruction` declares.
    pub(super) fn raw_instruction(&mut self, signature: Signature, args: &[Arg], span: Span) -> Outcome<Operand> {
        let entity = self.symbols.entities[signature.entity];
        let attribute = self.syntax.attribute(entity.decl, Attr::Instruction).expect("the caller has found it");
        let (opcode, requirements) = self.within(entity.scope, u32::MAX, |this| {
            Outcome::Ok((this.attribute_number(attribute, 0)?, this.requirements(entity.decl)?))
        })?;
        let set = (self.ast[attribute.arguments].len() > 1).then(|| self.attribute_text(attribute, 1)).transpose()?;
        let mut raw = Raw {
            opcode,
            instruction_set: set.filter(|&set| !self.text(set).is_empty()),
            operands: Vec::new(),
            requirements,
        };
        let mut values = SmallVec::<[Value; 8]>::new();
        for (position, arg) in args.iter().enumerate() {
            let parameter = self.parameters(signature)[position];
            if self.syntax.attribute(parameter.decl, Attr::Literal).is_some() {
                let value = self.converted(arg.input(), parameter.ty, arg.span)?;
                let Some(constant) = value.as_constant() else {
                    return fail(arg.span, "a literal operand must be a constant");
                };
                raw.operands.extend(
                    self.builder.module.constants.lanes(constant).iter().map(|&lane| RawOperand::Word(lane as u32)),
                );
                continue;
            }
            raw.operands.push(RawOperand::Next);
            values.push(if self.syntax.attribute(parameter.decl, Attr::Reference).is_some() {
                self.reference(*arg)?
            } else if self.types.is_resource(parameter.ty) {
                let resource = self.convert(arg.input(), parameter.ty, false, arg.span)?;
                self.handle(resource)?
            } else {
                self.converted(arg.input(), parameter.ty, arg.span)?
            });
        }
        let lowered = self.lowered(signature.result)?;
        self.builder.span = span;
        let value = self.emit_raw(raw, lowered, &values);
        Ok(if signature.result == Ty::VOID { Operand::void() } else { Operand::value(signature.result, value) })
    }

    fn reference(&mut self, arg: Arg) -> Outcome<Value> {
        match arg.operand.repr {
            Repr::Place(place) if let Some(pointer) = place.to_pointer(&mut self.builder) => Ok(pointer),
            Repr::Bound(..) if self.types.is_resource(arg.operand.ty) => self.resource_pointer(arg.operand),
            _ => fail(arg.span, "this operand is passed by reference, so it must be a variable"),
        }
    }

    /// `vk::SpirvType<opcode, size, alignment, operands...>`, or without the size and alignment, `vk::SpirvOpaqueType`.
    pub(super) fn spirv_type(&mut self, has_size: bool, arguments: &[Argument], span: Span) -> Outcome<Ty> {
        use Argument::Integer;
        let (opcode, size, alignment, rest) = match (has_size, arguments) {
            (true, &[Integer(opcode), Integer(size), Integer(alignment), ref rest @ ..]) => {
                (opcode, size, alignment, rest)
            }
            (false, &[Integer(opcode), ref rest @ ..]) => (opcode, 0, 0, rest),
            _ => {
                return fail(
                    span,
                    "a SPIR-V type starts with its opcode, and unless it is opaque, its size and alignment",
                );
            }
        };
        let operands = rest.iter().map(|&argument| self.type_operand(argument, span)).collect::<Outcome<_>>()?;
        let raw = self.template(Raw {
            opcode: opcode as u32,
            instruction_set: None,
            operands,
            requirements: Requirements::default(),
        });
        Ok(self.types.intern(Kind::Spirv(raw, size as u32, alignment as u32)))
    }

    fn type_operand(&mut self, argument: Argument, span: Span) -> Outcome<RawOperand> {
        let Argument::Type(ty) = argument else {
            return fail(span, "a number here is written as `vk::integral_constant<uint, N>`");
        };
        Ok(match self.types.object(ty) {
            Some(Instance { object: Object::Constant, element, number, .. }) if element.is_scalar() => {
                RawOperand::Value(self.builder.module.constants.integer(element.base().scalar(), number.into()).into())
            }
            Some(Instance { object: Object::Literal, element, .. }) => match self.types.object(element) {
                Some(Instance { object: Object::Constant, number, .. }) => RawOperand::Word(number),
                _ => bail!(span, "`vk::Literal` takes a `vk::integral_constant`, not `{}`", self.show(element)),
            },
            _ => {
                let lowered = self.lowered(ty)?;
                RawOperand::Type(
                    self.builder.module.types.as_pointer(lowered).map_or(lowered, |resource| resource.pointee),
                )
            }
        })
    }
}
