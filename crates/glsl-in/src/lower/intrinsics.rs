//! Instructions that only SPIR-V has, and `GL_EXT_spirv_intrinsics`, by which a source spells its own.

use polyshade_base::{HashMap, Name, Span};
use polyshade_cfamily::ast::{Expr, ExprId};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::spirv::{Op as Spv, StorageClass};
use polyshade_ir::{Decoration, ExecutionMode, Op, Raw, RawId, RawOperand, Requirements, Space, Type, TypeKind, Value};

use super::Lowerer;
use super::cooperative::Cooperative;
use super::expression::Call;
use super::function::SignatureId;
use super::operand::Operand;
use crate::syntax::{Argument, IntrinsicSyntax, Qualifiers};
use crate::words::{Intrinsic, Keywords};

#[derive(Default)]
pub struct Intrinsics {
    /// The templates that take only ids, by their opcode and how many.
    plain: HashMap<(Spv, usize), RawId>,
    /// The types so far, which are the same if their templates are.
    types: Vec<RawId>,
    pub cooperative: Vec<(Type, Cooperative)>,
}

/// The arguments of an intrinsic.
#[derive(Default)]
struct Parts {
    id: Option<u32>,
    set: Option<Name>,
    requirements: Requirements,
    others: Vec<ExprId>,
}

impl Lowerer<'_> {
    /// The template of `opcode` with `count` ids, as an operand.
    pub(super) fn template(&mut self, opcode: Spv, count: usize) -> Value {
        let known = self.intrinsics.plain.get(&(opcode, count)).copied();
        let id = known.unwrap_or_else(|| self.add_template(opcode, vec![RawOperand::Next; count]));
        self.intrinsics.plain.insert((opcode, count), id);
        Self::literal(id)
    }

    pub(super) fn add_template(&mut self, opcode: Spv, operands: Vec<RawOperand>) -> RawId {
        self.builder.module.raw.push(Raw {
            opcode: opcode as u32,
            instruction_set: None,
            operands,
            requirements: Requirements::default(),
        })
    }

    pub(super) fn raw(&mut self, opcode: Spv, ty: Type, operands: &[Value]) -> Value {
        let template = self.template(opcode, operands.len());
        self.builder.emit(Op::Raw, ty, &[&[template], operands].concat())
    }

    pub(super) fn raw_type(&mut self, raw: Raw) -> Type {
        let templates = &mut self.builder.module.raw;
        let id = self.intrinsics.types.iter().copied().find(|&known| templates[known] == raw).unwrap_or_else(|| {
            self.intrinsics.types.push(templates.push(raw));
            self.intrinsics.types[self.intrinsics.types.len() - 1]
        });
        self.builder.module.types.intern(TypeKind::Raw(id))
    }

    fn parts(&mut self, intrinsic: IntrinsicSyntax) -> Outcome<Parts> {
        let mut parts = Parts::default();
        for &Argument { name, value, span } in intrinsic.arguments.of(&self.syntax.arguments) {
            let value = value.ok_or_else(|| Failure::new(span, "expected a value"))?;
            match (name.map(|name| self.text(name)), self.ast[value]) {
                (None, _) => parts.others.push(value),
                (Some("id"), _) => parts.id = Some(self.natural(value, "an opcode")?).filter(|&id| id <= 0xffff),
                (Some("set"), Expr::String(set)) => parts.set = Some(set),
                (Some("extensions"), Expr::String(extension)) => parts.requirements.extensions.push(extension),
                (Some("capabilities"), _) => parts.requirements.add_number(self.natural(value, "a capability")?),
                _ => bail!(span, "expected `id`, `set`, `extensions` or `capabilities`, with a value that suits it"),
            }
        }
        Ok(parts)
    }

    fn enumerant<T>(&mut self, expr: ExprId, what: &str, of: fn(u32) -> Option<T>) -> Outcome<T> {
        let number = self.natural(expr, "an enumerant")?;
        of(number).ok_or_else(|| Failure::new(self.span(expr), format!("{number} is not a known {what}")))
    }

    /// The enumerant that an intrinsic starts with, and its other arguments. The module gets its requirements.
    fn led_by<T>(
        &mut self,
        intrinsic: IntrinsicSyntax,
        what: &str,
        of: fn(u32) -> Option<T>,
    ) -> Outcome<(T, Vec<ExprId>)> {
        let Parts { requirements, mut others, .. } = self.parts(intrinsic)?;
        self.builder.module.requirements.add(requirements);
        if others.is_empty() {
            bail!(intrinsic.span, "expected a {what}");
        }
        Ok((self.enumerant(others.remove(0), what, of)?, others))
    }

    /// The words of the constant `value`.
    fn literal_words(&self, value: Operand, span: Span) -> Outcome<Vec<u32>> {
        let constant = value.get().as_constant().ok_or_else(|| Failure::new(span, "a literal must be a constant"))?;
        let halves = if value.ty.scalar().is_some_and(|scalar| scalar.bits() == 64) { 2 } else { 1 };
        Ok(self
            .builder
            .module
            .constants
            .lanes(constant)
            .iter()
            .flat_map(|&lane| [lane as u32, (lane >> 32) as u32].into_iter().take(halves))
            .collect())
    }

    fn literals(&mut self, exprs: &[ExprId]) -> Outcome<Vec<u32>> {
        let words = exprs.iter().map(|&expr| match self.ast[expr] {
            Expr::String(text) => {
                let padded = [self.text(text).as_bytes(), &[0; 4]].concat();
                Ok(padded.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
            }
            _ => self.value(expr).and_then(|value| self.literal_words(value, self.span(expr))),
        });
        Ok(words.collect::<Outcome<Vec<_>>>()?.concat())
    }

    fn intrinsics_of(&self, qualifiers: Qualifiers, kind: Intrinsic) -> Vec<IntrinsicSyntax> {
        qualifiers
            .intrinsics
            .of(&self.syntax.intrinsics)
            .iter()
            .copied()
            .filter(|intrinsic| intrinsic.kind == kind)
            .collect()
    }

    pub(super) fn intrinsic_type(&mut self, intrinsic: IntrinsicSyntax) -> Outcome<Type> {
        let Parts { id, requirements, others, .. } = self.parts(intrinsic)?;
        let (opcode, mut operands) =
            (id.ok_or_else(|| Failure::new(intrinsic.span, "a type needs its `id`"))?, Vec::new());
        for expr in others {
            match self.is_type(expr) {
                true => operands.push(RawOperand::Type(self.ty(expr)?)),
                false => operands.extend(self.literals(&[expr])?.into_iter().map(RawOperand::Word)),
            }
        }
        // SPIR-V may declare these types only once, so they are the language's own.
        Ok(match (Spv::from_u32(opcode), &operands[..]) {
            (Some(Spv::TypeFloat), [RawOperand::Word(16)]) => Type::of(polyshade_ir::Scalar::F16),
            (Some(Spv::TypeRayQueryKHR), []) => self.builder.module.types.intern(TypeKind::RayQuery),
            (Some(Spv::TypeAccelerationStructureKHR), []) => {
                self.builder.module.types.intern(TypeKind::AccelerationStructure)
            }
            _ => self.raw_type(Raw { opcode, instruction_set: None, operands, requirements }),
        })
    }

    pub(super) fn intrinsic_space(&mut self, qualifiers: Qualifiers) -> Outcome<Option<Space>> {
        let Some(&intrinsic) = self.intrinsics_of(qualifiers, Intrinsic::StorageClass).first() else { return Ok(None) };
        Ok(Some(Space::Raw(self.led_by(intrinsic, "storage class", StorageClass::from_u32)?.0)))
    }

    pub(super) fn intrinsic_modes(&mut self, qualifiers: Qualifiers) -> Outcome<()> {
        for intrinsic in self.intrinsics_of(qualifiers, Intrinsic::ExecutionMode) {
            let (mode, exprs) = self.led_by(intrinsic, "execution mode", ExecutionMode::from_u32)?;
            let operands =
                exprs.into_iter().map(|expr| self.early_integer(expr, "a mode's operand")).collect::<Outcome<_>>()?;
            self.shader.modes.push((mode, operands));
        }
        Ok(())
    }

    pub(super) fn decorate_by_intrinsics(&mut self, qualifiers: Qualifiers, variable: Operand) -> Outcome<()> {
        if let Some(intrinsic) = self.intrinsics_of(qualifiers, Intrinsic::DecorateId).first() {
            bail!(intrinsic.span, "`spirv_decorate_id` is not supported");
        }
        for intrinsic in self.intrinsics_of(qualifiers, Intrinsic::Decorate) {
            let (decoration, exprs) = self.led_by(intrinsic, "decoration", Decoration::from_u32)?;
            let Some(global) = self.root_of(variable).and_then(Value::as_global) else {
                bail!(intrinsic.span, "only a variable can be decorated")
            };
            let words = self.literals(&exprs)?;
            self.builder.module.globals[global].attributes.decorations.push((decoration, words));
        }
        Ok(())
    }

    /// A call of a function that `spirv_instruction` declares.
    pub(super) fn call_instruction(&mut self, id: SignatureId, call: Call) -> Outcome<Operand> {
        let signature = &self.functions.signatures[id];
        let (parameters, result) = (signature.parameters.clone(), signature.result);
        let intrinsic = self.intrinsics_of(signature.syntax.qualifiers, Intrinsic::Instruction).first().copied();
        let parts = intrinsic.map(|intrinsic| self.parts(intrinsic)).transpose()?.unwrap_or_default();
        let opcode =
            parts.id.ok_or_else(|| Failure::new(call.span, "this function needs `spirv_instruction(id = …)`"))?;
        let (mut operands, mut values) = (Vec::new(), vec![Value::NONE]);
        for (parameter, &argument) in parameters.iter().zip(call.arguments) {
            if parameter.keywords.contains(Keywords::LITERAL) {
                let value = self.argument_as(argument, parameter.ty)?;
                operands.extend(self.literal_words(value, argument.span)?.into_iter().map(RawOperand::Word));
                continue;
            }
            let value = match parameter.keywords.intersects(Keywords::BY_REFERENCE | Keywords::OUT) {
                true => self.address(argument.operand, argument.span)?,
                false if parameter.ty.is_numeric() => self.argument_as(argument, parameter.ty)?.get(),
                false => self.argument_value(argument).map(|value| self.handle(value))?,
            };
            operands.push(RawOperand::Next);
            values.push(value);
        }
        values[0] = Self::literal(self.builder.module.raw.push(Raw {
            opcode,
            instruction_set: parts.set,
            operands,
            requirements: parts.requirements,
        }));
        self.builder.span = call.span;
        let value = self.builder.emit(Op::Raw, result, &values);
        Ok(if result == Type::VOID { Operand::VOID } else { Operand::value(value, result) })
    }
}
