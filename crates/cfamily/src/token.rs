//! Tokens.

use polyshade_base::{Name, Names, Span};

/// One token. A token from the body of a macro has the span of the macro's use.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Whether it is the first on its line.
    pub starts_line: bool,
    /// Whether white space comes before it.
    pub follows_space: bool,
    /// Whether it names a macro that was being expanded when it was read, and so is never expanded.
    pub(crate) inert: bool,
    /// The text of a word, a number, a string or a stray character. Meaningless for punctuation.
    pub name: Name,
    /// Where it is.
    pub span: Span,
}

impl Token {
    /// The token as it is written.
    pub fn text<'a>(&self, names: &'a Names) -> &'a str {
        match self.kind.spelling() {
            "" if self.kind < TokenKind::End => &names[self.name],
            spelling => spelling,
        }
    }
}

macro_rules! token_kinds {
    (
        other { $($(#[doc = $doc:literal])+ $other:ident,)* }
        keywords { $($keyword:ident $word:literal,)* }
        punctuation { $($mark:ident $spelling:literal,)* }
    ) => {
        /// What a [`Token`] is. Only the words that shape statements in both languages are keywords here.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum TokenKind {
            $($(#[doc = $doc])+ $other,)*
            $(#[doc = concat!("`", $word, "`")] $keyword,)*
            $(#[doc = concat!("`", $spelling, "`")] $mark,)*
        }

        impl TokenKind {
            /// The text of a keyword or of punctuation, or else nothing.
            pub fn spelling(self) -> &'static str {
                match self {
                    $(Self::$keyword => $word,)*
                    $(Self::$mark => $spelling,)*
                    _ => "",
                }
            }

            pub(crate) fn of_word(word: &str) -> Self {
                match word {
                    $($word => Self::$keyword,)*
                    _ => Self::Identifier,
                }
            }
        }
    };
}

token_kinds! {
    other {
        /// A word.
        Identifier,
        /// Anything that starts like a number; [`literal`](crate::literal) reads it.
        Number,
        /// A string, with its quotes.
        String,
        /// A character, with its quotes.
        Character,
        /// A character that starts no token.
        Stray,
        /// The end of the input.
        End,
        /// Inside the preprocessor: the end of the named macro's expansion.
        EndOfMacro,
        /// Inside the preprocessor: a parameter in a macro's body, whose name is its position.
        Parameter,
    }
    keywords {
        Break "break", Case "case", Continue "continue", Default "default", Discard "discard", Do "do", Else "else",
        False "false", For "for", If "if", Return "return", Struct "struct", Switch "switch", True "true",
        While "while",
    }
    punctuation {
        OpenParen "(", CloseParen ")", OpenBracket "[", CloseBracket "]", OpenBrace "{", CloseBrace "}",
        Dot ".", Ellipsis "...", Comma ",", Colon ":", ColonColon "::", Semicolon ";", Question "?",
        Hash "#", HashHash "##", Plus "+", Minus "-", Star "*", Slash "/", Percent "%", PlusPlus "++", MinusMinus "--",
        Tilde "~", Bang "!", And "&", Or "|", Caret "^", AndAnd "&&", OrOr "||", CaretCaret "^^",
        Less "<", Greater ">", LessEqual "<=", GreaterEqual ">=", EqualEqual "==", BangEqual "!=",
        LessLess "<<", GreaterGreater ">>", Equal "=", PlusEqual "+=", MinusEqual "-=", StarEqual "*=",
        SlashEqual "/=", PercentEqual "%=", AndEqual "&=", OrEqual "|=", CaretEqual "^=", LessLessEqual "<<=",
        GreaterGreaterEqual ">>=",
    }
}
