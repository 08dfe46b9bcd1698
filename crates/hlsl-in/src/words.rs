//! What each name means before any declaration. HLSL reserves few words, so the lexer calls all these identifiers.

use polyshade_base::{Handle, Name, Names};

use crate::syntax::Modifiers;
use crate::types::{Object, Ty};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Word {
    Plain,
    Numeric(Ty),
    Object(Object),
    Modifier(Modifiers),
    Keyword(Keyword),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Cbuffer,
    Class,
    Enum,
    Namespace,
    Operator,
    Signed,
    Sizeof,
    StaticAssert,
    Tbuffer,
    Technique,
    Template,
    This,
    Typedef,
    Typename,
    Unsigned,
    Using,
}

/// The [`Word`] of each name of a source.
pub struct Words(Vec<Word>);

impl Words {
    pub fn new(names: &Names) -> Self {
        Self((0..names.count()).map(|index| classify(&names[Name::new(index)])).collect())
    }

    #[inline]
    pub fn of(&self, name: Name) -> Word {
        self.0.get(name.index()).copied().unwrap_or(Word::Plain)
    }
}

fn classify(word: &str) -> Word {
    match word.as_bytes().first() {
        Some(b'a'..=b'z' | b'_') => Ty::from_word(word).map(Word::Numeric).or_else(|| reserved(word)),
        Some(b'A'..=b'Z') => None,
        _ => return Word::Plain,
    }
    .or_else(|| Object::from_word(word).map(Word::Object))
    .unwrap_or(Word::Plain)
}

fn reserved(word: &str) -> Option<Word> {
    Some(Word::Keyword(match word {
        "cbuffer" => Keyword::Cbuffer,
        "class" | "interface" => Keyword::Class,
        "enum" => Keyword::Enum,
        "namespace" => Keyword::Namespace,
        "operator" => Keyword::Operator,
        "signed" => Keyword::Signed,
        "sizeof" => Keyword::Sizeof,
        "_Static_assert" | "static_assert" => Keyword::StaticAssert,
        "tbuffer" => Keyword::Tbuffer,
        "technique" | "technique10" | "technique11" => Keyword::Technique,
        "template" => Keyword::Template,
        "this" => Keyword::This,
        "typedef" => Keyword::Typedef,
        "typename" => Keyword::Typename,
        "unsigned" => Keyword::Unsigned,
        "using" => Keyword::Using,
        _ => return modifier(word).map(Word::Modifier),
    }))
}

fn modifier(word: &str) -> Option<Modifiers> {
    Some(match word {
        "in" => Modifiers::IN,
        "out" => Modifiers::OUT,
        "inout" => Modifiers::IN | Modifiers::OUT,
        "const" | "constexpr" => Modifiers::CONST,
        "static" => Modifiers::STATIC,
        "uniform" => Modifiers::UNIFORM,
        "groupshared" => Modifiers::GROUPSHARED,
        "precise" => Modifiers::PRECISE,
        "row_major" => Modifiers::ROW_MAJOR,
        "column_major" => Modifiers::COLUMN_MAJOR,
        "globallycoherent" | "reordercoherent" => Modifiers::COHERENT,
        "linear" => Modifiers::LINEAR,
        "centroid" => Modifiers::CENTROID,
        "sample" => Modifiers::SAMPLE,
        "nointerpolation" => Modifiers::FLAT,
        "noperspective" => Modifiers::NO_PERSPECTIVE,
        "point" => Modifiers::POINT,
        "line" => Modifiers::LINE,
        "triangle" => Modifiers::TRIANGLE,
        "lineadj" => Modifiers::LINE | Modifiers::ADJACENT,
        "triangleadj" => Modifiers::TRIANGLE | Modifiers::ADJACENT,
        "vertices" => Modifiers::VERTICES,
        "indices" => Modifiers::INDICES,
        "primitives" => Modifiers::PRIMITIVES,
        "payload" => Modifiers::PAYLOAD,
        "unorm" | "snorm" => Modifiers::NORMALIZED,
        "inline" | "export" | "extern" | "shared" | "volatile" | "center" => Modifiers::empty(),
        _ => return None,
    })
}
