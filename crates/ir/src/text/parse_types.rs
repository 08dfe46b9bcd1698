//! Parses types and layouts.

use polyshade_base::{Diagnostic, Handle, limits};

use super::parse::Parser;
use super::spelling::{self, meaning_of};
use super::tokens::Parsed;
use crate::{
    Access, Image, ImageClass, Layout, LayoutKind, Length, MemberLayout, Pointer, RawId, SamplerKind, Scalar, Space,
    TexelFormat, Type, TypeKind,
};

fn scalar_named(word: &str) -> Option<Scalar> {
    Scalar::ALL.into_iter().find(|scalar| scalar.name() == word)
}

/// The columns and rows in a word such as `vec3` or `mat2x4`.
fn shape_named(word: &str) -> Option<(u32, u32)> {
    match *word.as_bytes() {
        [b'v', b'e', b'c', rows @ b'2'..=b'4'] => Some((1, u32::from(rows - b'0'))),
        [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            Some((u32::from(columns - b'0'), u32::from(rows - b'0')))
        }
        _ => None,
    }
}

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let simple = self.tokens.take_if(|word| match word {
            "void" => Some(TypeKind::Void),
            "sampler" => Some(TypeKind::Sampler(SamplerKind::Filtering)),
            "sampler_comparison" => Some(TypeKind::Sampler(SamplerKind::Comparison)),
            "acceleration_structure" => Some(TypeKind::AccelerationStructure),
            "ray_query" => Some(TypeKind::RayQuery),
            _ => scalar_named(word).map(TypeKind::Scalar).or(self.structs.get(word).map(|&id| TypeKind::Struct(id))),
        });
        let kind = simple.map_or_else(|| self.generic_type(), Ok)?;
        Ok(self.module.types.intern(kind))
    }

    fn generic_type(&mut self) -> Parsed<TypeKind> {
        let (span, word) = (self.tokens.span(), self.tokens.peek());
        if self.depth > limits::TYPE_DEPTH {
            return Err(Diagnostic::error(span, "this type is nested too deeply"));
        }
        let expected = || Diagnostic::error(span, "expected a type");
        self.tokens.at += 1;
        self.tokens.expect("<").map_err(|_| expected())?;
        self.depth += 1;
        let kind = match word {
            "atomic" => TypeKind::Atomic(self.scalar()?),
            "array" => TypeKind::Array(self.ty()?, self.length()?),
            "buffers" => TypeKind::BufferArray(self.ty()?, self.length()?),
            "bytes" => TypeKind::Bytes(self.tokens.expect("u8").and_then(|()| self.length())?),
            "ptr" => TypeKind::Pointer(self.pointer()?),
            "image" => TypeKind::Image(self.image()?),
            "combined" => TypeKind::Combined(self.image()?),
            "raw" => TypeKind::Raw(RawId::new(self.number()? as usize)),
            _ => {
                let (columns, rows) = shape_named(word).ok_or_else(expected)?;
                TypeKind::Matrix(self.scalar()?, columns, rows)
            }
        };
        self.depth -= 1;
        self.tokens.expect(">").map(|()| kind)
    }

    fn scalar(&mut self) -> Parsed<Scalar> {
        self.tokens.take("a scalar type", scalar_named)
    }

    fn length(&mut self) -> Parsed<Length> {
        match self.tokens.eat(",") {
            true if self.tokens.peek().starts_with('$') => self.value().map(Length::Deferred),
            true => self.number().map(Length::Fixed),
            false => Ok(Length::Runtime),
        }
    }

    /// A comma and a word, if `meaning` has one for it.
    fn optional<T>(&mut self, meaning: impl FnOnce(&Self, &str) -> Option<T>) -> Option<T> {
        let found = meaning(self, self.tokens.ahead(1)).filter(|_| self.tokens.peek() == ",")?;
        self.tokens.at += 2;
        Some(found)
    }

    fn access(&mut self) -> Access {
        self.optional(|_, word| meaning_of(spelling::ACCESSES, word)).unwrap_or(Access::ReadWrite)
    }

    fn pointer(&mut self) -> Parsed<Pointer> {
        let space = |word: &str| meaning_of(spelling::SPACES, word).or(word.parse().ok().map(Space::Raw));
        let space = self.tokens.take("an address space", space)?;
        self.tokens.expect(",")?;
        let (pointee, access) = (self.ty()?, self.access());
        let layout = self.optional(|this, label| this.layouts.get(label).copied()).unwrap_or(Layout::NONE);
        Ok(Pointer { pointee, space, access, layout })
    }

    fn image(&mut self) -> Parsed<Image> {
        let dimension = self.tokens.take("a dimension", |word| meaning_of(spelling::DIMENSIONS, word))?;
        self.tokens.expect(",")?;
        let scalar = self.scalar()?;
        let mut has = |wanted| self.optional(|_, word| (word == wanted).then_some(())).is_some();
        let (arrayed, multisampled) = (has("arrayed"), has("multisampled"));
        let class = match self.optional(|_, word| TexelFormat::from_name(word)) {
            Some(format) => ImageClass::Storage(format, self.access()),
            None => self.optional(|_, word| meaning_of(spelling::CLASSES, word)).unwrap_or(ImageClass::Sampled),
        };
        Ok(Image { dimension, arrayed, multisampled, scalar, class })
    }

    fn layout(&mut self) -> Parsed<Layout> {
        self.tokens
            .take("a layout", |label| if label == "_" { Some(Layout::NONE) } else { self.layouts.get(label).copied() })
    }

    pub fn declare_layout(&mut self) -> Parsed {
        let label = self.tokens.take("`#` and a number", |label| label.starts_with('#').then_some(label))?;
        self.tokens.expect("=")?;
        let is_kind =
            |word| matches!(word, "column" | "column_major" | "row_major" | "array" | "struct").then_some(word);
        let word = self.tokens.take("a kind of layout", is_kind)?;
        self.tokens.expect("(")?;
        let stride = self.number()?;
        let element =
            if word == "array" { self.tokens.expect(",").and_then(|()| self.layout())? } else { Layout::NONE };
        self.tokens.expect(")")?;
        let member = |this: &mut Self| {
            let offset = this.number()?;
            this.tokens.expect(":")?;
            Ok(MemberLayout { offset, layout: this.layout()? })
        };
        let kind = match word {
            "column" => LayoutKind::Column { stride },
            "array" => LayoutKind::Array { stride, element },
            "struct" => LayoutKind::Struct { size: stride, members: self.list("{}", member)?.into() },
            _ => LayoutKind::Matrix { stride, row_major: word == "row_major" },
        };
        self.layouts.insert(label, self.module.layouts.intern(kind));
        Ok(())
    }
}
