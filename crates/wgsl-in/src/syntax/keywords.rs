//! Keywords and reserved words.

use super::token::{Keyword, TokenKind};

/// The kind of token that `word` is. The lexer asks once for each distinct word.
pub fn classify(word: &str) -> TokenKind {
    let keyword = match word.as_bytes() {
        b"alias" => Keyword::Alias,
        b"break" => Keyword::Break,
        b"case" => Keyword::Case,
        b"const" => Keyword::Const,
        b"const_assert" => Keyword::ConstAssert,
        b"continue" => Keyword::Continue,
        b"continuing" => Keyword::Continuing,
        b"default" => Keyword::Default,
        b"diagnostic" => Keyword::Diagnostic,
        b"discard" => Keyword::Discard,
        b"else" => Keyword::Else,
        b"enable" => Keyword::Enable,
        b"false" => Keyword::False,
        b"fn" => Keyword::Fn,
        b"for" => Keyword::For,
        b"if" => Keyword::If,
        b"let" => Keyword::Let,
        b"loop" => Keyword::Loop,
        b"override" => Keyword::Override,
        b"requires" => Keyword::Requires,
        b"return" => Keyword::Return,
        b"struct" => Keyword::Struct,
        b"switch" => Keyword::Switch,
        b"true" => Keyword::True,
        b"var" => Keyword::Var,
        b"while" => Keyword::While,
        b"_" => return TokenKind::Underscore,
        word if is_reserved(word) => return TokenKind::Reserved,
        _ => return TokenKind::Identifier,
    };
    TokenKind::Keyword(keyword)
}

#[rustfmt::skip]
fn is_reserved(word: &[u8]) -> bool {
    matches!(
        word,
        b"NULL" | b"Self" | b"abstract" | b"active" | b"alignas" | b"alignof" | b"as" | b"asm" | b"asm_fragment"
        | b"async" | b"attribute" | b"auto" | b"await" | b"become" | b"cast" | b"catch" | b"class" | b"co_await"
        | b"co_return" | b"co_yield" | b"coherent" | b"column_major" | b"common" | b"compile" | b"compile_fragment"
        | b"concept" | b"const_cast" | b"consteval" | b"constexpr" | b"constinit" | b"crate" | b"debugger"
        | b"decltype" | b"delete" | b"demote" | b"demote_to_helper" | b"do" | b"dynamic_cast" | b"enum" | b"explicit"
        | b"export" | b"extends" | b"extern" | b"external" | b"fallthrough" | b"filter" | b"final" | b"finally"
        | b"friend" | b"from" | b"fxgroup" | b"get" | b"goto" | b"groupshared" | b"highp" | b"impl" | b"implements"
        | b"import" | b"inline" | b"instanceof" | b"interface" | b"layout" | b"lowp" | b"macro" | b"macro_rules"
        | b"match" | b"mediump" | b"meta" | b"mod" | b"module" | b"move" | b"mut" | b"mutable" | b"namespace" | b"new"
        | b"nil" | b"noexcept" | b"noinline" | b"nointerpolation" | b"non_coherent" | b"noncoherent"
        | b"noperspective" | b"null" | b"nullptr" | b"of" | b"operator" | b"package" | b"packoffset" | b"partition"
        | b"pass" | b"patch" | b"pixelfragment" | b"precise" | b"precision" | b"premerge" | b"priv" | b"protected"
        | b"pub" | b"public" | b"readonly" | b"ref" | b"regardless" | b"register" | b"reinterpret_cast" | b"require"
        | b"resource" | b"restrict" | b"self" | b"set" | b"shared" | b"sizeof" | b"smooth" | b"snorm" | b"static"
        | b"static_assert" | b"static_cast" | b"std" | b"subroutine" | b"super" | b"target" | b"template" | b"this"
        | b"thread_local" | b"throw" | b"trait" | b"try" | b"type" | b"typedef" | b"typeid" | b"typename" | b"typeof"
        | b"union" | b"unless" | b"unorm" | b"unsafe" | b"unsized" | b"use" | b"using" | b"varying" | b"virtual"
        | b"volatile" | b"wgsl" | b"where" | b"with" | b"writeonly" | b"yield"
        | [b'_', b'_', ..]
    )
}
