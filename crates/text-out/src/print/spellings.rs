//! The table in which a language spells the operations that need no thought.

use polyshade_ir::Op;

use super::{Level, Node, Printer, Typed, emit};

/// For each operation, the name of a function that takes its operands, or a template, or nothing.
///
/// In a template, `$0` is an operand as an argument, `#0` one in parentheses if it needs them, `$T` the type of the
/// result and `$S` that of the first operand. One that starts with `~` is not a primary expression.
pub(crate) struct Spellings([&'static str; Op::ALL.len()]);

impl Spellings {
    /// What most languages call alike.
    #[rustfmt::skip]
    pub const COMMON: Self = {
        use Op::*;
        Self([""; _]).with(&[
            (Transpose, "transpose"), (Determinant, "determinant"), (All, "all"), (Any, "any"), (Abs, "abs"),
            (Sign, "sign"), (Min, "min"), (Max, "max"), (Clamp, "clamp"), (MinNumber, "min"), (MaxNumber, "max"),
            (ClampNumber, "clamp"), (Saturate, "saturate"), (Floor, "floor"), (Ceil, "ceil"), (Trunc, "trunc"),
            (Round, "round"), (RoundEven, "round"), (Fract, "fract"), (Ldexp, "ldexp"), (Fma, "fma"), (Mix, "mix"),
            (Step, "step"), (SmoothStep, "smoothstep"), (Sqrt, "sqrt"), (Pow, "pow"), (Exp, "exp"), (Exp2, "exp2"),
            (Log, "log"), (Log2, "log2"), (Radians, "radians"), (Degrees, "degrees"), (Sin, "sin"), (Cos, "cos"),
            (Tan, "tan"), (Asin, "asin"), (Acos, "acos"), (Atan, "atan"), (Atan2, "atan2"), (Sinh, "sinh"),
            (Cosh, "cosh"), (Tanh, "tanh"), (Asinh, "asinh"), (Acosh, "acosh"), (Atanh, "atanh"), (Dot, "dot"),
            (Length, "length"), (Distance, "distance"), (Cross, "cross"), (Normalize, "normalize"),
            (FaceForward, "faceforward"), (Reflect, "reflect"), (Refract, "refract"), (Fwidth, "fwidth"),
            (Construct, "$T($*)"), (Splat, "$T($0)"), (Convert, "$T($0)"),
        ])
    };

    pub fn of(&self, op: Op) -> &'static str {
        self.0[op as usize]
    }

    pub const fn with(mut self, rows: &[(Op, &'static str)]) -> Self {
        let mut at = 0;
        while at < rows.len() {
            self.0[rows[at].0 as usize] = rows[at].1;
            at += 1;
        }
        self
    }
}

impl Printer<'_> {
    /// Prints `it` as the language's table says.
    pub fn spell(&mut self, it: Node, level: Level) {
        match self.syntax.spellings.0[it.op as usize] {
            "" if it.op == Op::Raw => {
                self.fail(format!("polyshade cannot write this instruction of SPIR-V as {}", self.syntax.name))
            }
            "" => self.lacks(format_args!("`{}` operation on these types", it.op.name())),
            spelling => self.template(spelling, it, level),
        }
    }

    /// Prints `it` by a function's name or a template.
    pub fn template(&mut self, spelling: &str, it: Node, level: Level) {
        if spelling.as_bytes().last().is_some_and(u8::is_ascii_alphanumeric) && !spelling.contains(['$', '#']) {
            emit!(self, spelling, '(');
            self.list(it.operands, |p, &operand| emit!(p, Typed(operand, Level::Argument)));
            return emit!(self, ')');
        }
        let (mut rest, is_wrapped) =
            spelling.strip_prefix('~').map_or((spelling, false), |it| (it, level > Level::Argument));
        emit!(self, is_wrapped.then_some('('));
        while let Some(at) = rest.bytes().position(|byte| byte == b'$' || byte == b'#') {
            emit!(self, &rest[..at]);
            match rest.as_bytes()[at..at + 2] {
                [_, b'T'] => emit!(self, it.ty),
                [_, b'S'] => emit!(self, self.type_of(it.operands[0])),
                [_, b'*'] => self.list(it.operands, |p, &operand| emit!(p, operand)),
                [sigil, digit] => {
                    let level = if sigil == b'#' { Level::Postfix } else { Level::Argument };
                    emit!(self, Typed(it.operands[usize::from(digit - b'0')], level));
                }
                _ => {}
            }
            rest = &rest[at + 2..];
        }
        emit!(self, rest, is_wrapped.then_some(')'));
    }
}
