//! Tokens.

use polyshade_base::{Handle, Name, Span};
use polyshade_ir::Scalar;

use super::ast::BinaryOperator;

/// The tokens of a file. The last is [`TokenKind::End`].
pub struct Tokens {
    pub list: Vec<Token>,
    pub numbers: Vec<(Scalar, u64)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub length: u16,
    pub start: u32,
    /// The index of a word's name, or of a number in [`Tokens::numbers`].
    pub data: u32,
}

impl Token {
    pub fn span(self) -> Span {
        Span { start: self.start, end: self.start + u32::from(self.length) }
    }

    pub fn name(self) -> Name {
        Name::new(self.data as usize)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    Keyword(Keyword),
    /// A word that looks like an identifier, and may not be one.
    Reserved,
    Number,
    /// A binary operator; `-`, `*` and `&` are unary ones too.
    Operator(BinaryOperator),
    /// An operator and `=`.
    Compound(BinaryOperator),
    Arrow,
    At,
    Bang,
    BraceClose,
    BraceOpen,
    BracketClose,
    BracketOpen,
    Colon,
    Comma,
    Dot,
    Equals,
    MinusMinus,
    ParenClose,
    ParenOpen,
    PlusPlus,
    Semicolon,
    TemplateClose,
    TemplateOpen,
    Tilde,
    Underscore,
    /// Text whose error the lexer has reported.
    Error,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Alias,
    Break,
    Case,
    Const,
    ConstAssert,
    Continue,
    Continuing,
    Default,
    Diagnostic,
    Discard,
    Else,
    Enable,
    False,
    Fn,
    For,
    If,
    Let,
    Loop,
    Override,
    Requires,
    Return,
    Struct,
    Switch,
    True,
    Var,
    While,
}

impl TokenKind {
    /// How a diagnostic refers to such a token.
    pub fn describe(self) -> String {
        let symbol = match self {
            Self::Identifier | Self::Reserved => return "a name".into(),
            Self::Keyword(_) => return "a keyword".into(),
            Self::Number => return "a number".into(),
            Self::Error => return "an invalid token".into(),
            Self::End => return "the end of the file".into(),
            Self::Compound(operator) => return format!("`{}=`", operator.symbol()),
            Self::Operator(operator) => operator.symbol(),
            Self::Arrow => "->",
            Self::At => "@",
            Self::Bang => "!",
            Self::BraceClose => "}",
            Self::BraceOpen => "{",
            Self::BracketClose => "]",
            Self::BracketOpen => "[",
            Self::Colon => ":",
            Self::Comma => ",",
            Self::Dot => ".",
            Self::Equals => "=",
            Self::MinusMinus => "--",
            Self::ParenClose => ")",
            Self::ParenOpen => "(",
            Self::PlusPlus => "++",
            Self::Semicolon => ";",
            Self::TemplateClose => ">",
            Self::TemplateOpen => "<",
            Self::Tilde => "~",
            Self::Underscore => "_",
        };
        format!("`{symbol}`")
    }
}
