//! Parses instructions and their operands.

use polyshade_base::{Diagnostic, Handle};

use super::parse::Parser;
use super::spelling::{self, meaning_of};
use super::tokens::{Parsed, name_in};
use crate::{Code, Constant, Flags, ImageOperands, Op, Scalar, Swizzle, Type, Value};

impl<'s> Parser<'s> {
    /// Instructions in braces. The labels of their results start with `sigil`.
    pub fn code(&mut self, sigil: char) -> Parsed<Code> {
        self.tokens.expect("{")?;
        self.tokens.end_line()?;
        let (mut code, mut labels) = (Code::default(), Vec::new());
        while !self.tokens.eat("}") {
            if sigil == '$' {
                self.tokens.expect(&format!("${}", code.len()))?;
            }
            let label = self.tokens.take_if(|label| (sigil == '%' && label.starts_with('%')).then_some(label));
            let ty = if self.tokens.eat(":") { self.ty()? } else { Type::VOID };
            if label.is_some() || sigil == '$' {
                self.tokens.expect("=")?;
            }
            let index = self.instruction(&mut code, ty)?;
            if let Some(label) = label {
                self.values.insert(label, Value::local(index));
                labels.push(label);
                name_in(&label[1..]).into_iter().for_each(|name| code.set_name(index, self.module.names.intern(&name)));
            }
            self.tokens.end_line()?;
        }
        for label in labels {
            self.values.remove(label);
        }
        Ok(code)
    }

    fn instruction(&mut self, code: &mut Code, ty: Type) -> Parsed<usize> {
        let span = self.tokens.span();
        let op = self.tokens.take("an operation", |word| Op::ALL.iter().copied().find(|op| op.name() == word))?;
        let mut operands = Vec::new();
        while !self.tokens.is_at_line_end() && self.tokens.peek() != "[" {
            if !operands.is_empty() {
                self.tokens.expect(",")?;
            }
            if spelling::has_named_operands(op) {
                let later = &ImageOperands::NAMES[operands.len()..];
                let skipped =
                    self.tokens.take("an operand's name", |word| later.iter().position(|&name| name == word))?;
                operands.resize(operands.len() + skipped, Value::NONE);
                self.tokens.expect(":")?;
            }
            operands.push(match (op, operands.len()) {
                (Op::Swizzle, 1) => self.tokens.take("a swizzle", swizzle)?,
                (Op::DebugPrint, 0) | (Op::Require, 2) => Value::literal(self.name()?.index() as u32),
                _ => self.value()?,
            });
        }
        let flag = |this: &mut Self| this.tokens.take("a flag", |word| Flags::from_name(&word.to_uppercase()));
        let flags = if self.tokens.is_at_line_end() { Vec::new() } else { self.list("[]", flag)? };
        Ok(code.push(op, flags.into_iter().collect(), ty, &operands, span))
    }

    pub fn value(&mut self) -> Parsed<Value> {
        let small = |digits: &str| digits.parse::<u32>().ok().filter(|&number| number < 1 << 29);
        let known = self.tokens.take_if(|token| match token.strip_prefix('$') {
            Some(index) => small(index).map(|index| Value::deferred(index as usize)),
            None if token == "_" => Some(Value::NONE),
            None => self.values.get(token).copied().or(small(token).map(Value::literal)),
        });
        match known {
            Some(value) => Ok(value),
            None if self.tokens.peek().starts_with(['%', '@']) => {
                Err(Diagnostic::error(self.tokens.span(), format!("`{}` is not defined", self.tokens.peek())))
            }
            None => self.constant().map(Value::from),
        }
    }

    pub fn constant(&mut self) -> Parsed<Constant> {
        if let Some(constant) = self.tokens.take_if(|label| self.constants.get(label).copied()) {
            return Ok(constant);
        }
        if let Some((scalar, bits)) = self.tokens.take_if(suffixed) {
            return Ok(self.module.constants.splat(Type::of(scalar), bits));
        }
        let expected = self.tokens.expected("a value");
        let ty = self.ty().map_err(|_| expected)?;
        if [0, 1, 2].map(|distance| self.tokens.ahead(distance)) == ["(", "_", ")"] {
            self.tokens.at += 3;
            return Ok(self.module.constants.undefined(ty));
        }
        let span = self.tokens.span();
        match self.list("()", |this| this.tokens.take("a number", |token| lane(ty.scalar()?, token)))?[..] {
            [] => Ok(self.module.constants.zero(ty)),
            [bits] => Ok(self.module.constants.splat(ty, bits)),
            ref lanes if lanes.len() == ty.lanes() => Ok(self.module.constants.numeric(ty, lanes)),
            _ => Err(Diagnostic::error(span, format!("expected {} numbers", ty.lanes()))),
        }
    }
}

fn swizzle(word: &str) -> Option<Value> {
    let components: Option<Vec<_>> = word.chars().map(|letter| Some("xyzw".find(letter)? as u32)).collect();
    components.filter(|list| (2..=4).contains(&list.len())).map(|list| Swizzle::new(list).to_operand())
}

/// A scalar that is one token.
fn suffixed(token: &str) -> Option<(Scalar, u64)> {
    if let Some(bits) = lane(Scalar::Bool, token) {
        return Some((Scalar::Bool, bits));
    }
    let (number, suffix) = token.split_at_checked(token.len().checked_sub(1)?)?;
    let scalar = meaning_of(spelling::SUFFIXES, suffix)?;
    Some((scalar, lane(scalar, number)?))
}

fn lane(scalar: Scalar, token: &str) -> Option<u64> {
    match (scalar, token.strip_prefix("0x")) {
        (Scalar::Bool, _) => token.parse::<bool>().ok().map(u64::from),
        (_, Some(digits)) => u64::from_str_radix(digits, 16).ok().filter(|&bits| bits >> (scalar.bits() - 1) < 2),
        (Scalar::F32, _) => token.parse::<f32>().ok().map(|number| number.to_bits().into()),
        _ if scalar.is_float() => token.parse().ok().map(|number| scalar.lane_from_float(number)),
        _ => {
            let (least, greatest) = scalar.integer_range();
            let number = token.parse().ok().filter(|number| (least..=greatest).contains(number))?;
            Some(scalar.lane_from_integer(number))
        }
    }
}
