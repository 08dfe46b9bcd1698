//! Inputs and outputs.

use polyshade_base::{Name, Span};
use polyshade_cfamily::{Outcome, bail};
use polyshade_ir::{Attributes, Decoration, GlobalId, Length, Space, Stage, Type, TypeKind};

use super::{Key, LayoutQualifiers};
use crate::lower::Lowerer;
use crate::lower::operand::Operand;
use crate::lower::types::{Contents, Sizing};
use crate::words::Keywords;

#[derive(Clone, Copy)]
pub struct Varying {
    pub global: GlobalId,
    /// Whether its outer array has an element for each vertex or primitive.
    pub is_arrayed: bool,
    /// The transform feedback buffer that captures it, and the end of its data there.
    pub capture: Option<(u32, u32)>,
}

impl Lowerer<'_> {
    /// What sizes the outer array of an input or output that has an element for each vertex or primitive.
    pub(super) fn arraying(&self, keywords: Keywords) -> Option<Sizing> {
        match (self.stage, keywords.contains(Keywords::IN)) {
            _ if keywords.contains(Keywords::PATCH) => None,
            (Stage::Geometry | Stage::TessControl | Stage::TessEvaluation, true) => Some(Sizing::InputVertices),
            (Stage::Fragment, true) if keywords.contains(Keywords::PER_VERTEX) => Some(Sizing::Redeclared(3)),
            (Stage::Mesh, false) if keywords.contains(Keywords::PER_PRIMITIVE) => Some(Sizing::Primitives),
            (Stage::TessControl | Stage::Mesh, false) => Some(Sizing::OutputVertices),
            _ => None,
        }
    }

    /// `ty` with the size that the stage gives its outer array.
    pub(super) fn varying_type(&mut self, ty: Type, keywords: Keywords, span: Span) -> Outcome<Type> {
        match (self.builder.kind(ty), self.arraying(keywords)) {
            (TypeKind::Array(_, Length::Runtime), source) => {
                let length = self.implicit_length(source.unwrap_or(Sizing::Use));
                Ok(self.resized(ty, length))
            }
            (TypeKind::Array(_, Length::Fixed(count)), Some(source)) => {
                self.shader.stated_lengths.push((source, count, span));
                Ok(ty)
            }
            (TypeKind::Array(..), _) | (_, None) => Ok(ty),
            (_, Some(_)) => bail!(span, "in a {} shader, this must be an array", self.stage.name()),
        }
    }

    /// An input or an output, which may be a block.
    pub(super) fn varying(
        &mut self,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        ty: Type,
        name: Name,
        span: Span,
    ) -> Outcome<Operand> {
        use Key::*;
        let (is_input, ty) = (keywords.contains(Keywords::IN), self.varying_type(ty, keywords, span)?);
        let allowed: &[_] = match (is_input, self.stage) {
            (true, _) => &[Location, Component],
            (false, Stage::Fragment) => &[Location, Component, Index],
            (false, _) => &[Location, Component, XfbBuffer, XfbOffset, XfbStride, Stream],
        };
        layout.allow(allowed, "this input or output")?;
        if self
            .builder
            .module
            .types
            .as_struct(self.builder.module.types.innermost(ty))
            .is_none_or(|declared| !declared.is_block)
        {
            self.check_varying(keywords, ty, span)?;
        }
        let global = self.add_global(name, ty, if is_input { Space::Input } else { Space::Output }, span);
        let mut attributes = self.located(layout, span)?;
        let capture = self.capture(layout, None, ty, &mut attributes, span)?;
        self.builder.module.globals[global].attributes = attributes;
        self.globals.varyings.push(Varying { global, is_arrayed: self.arraying(keywords).is_some(), capture });
        Ok(self.qualify_global(global, keywords))
    }

    pub(super) fn located(&self, layout: &LayoutQualifiers, span: Span) -> Outcome<Attributes> {
        let [location, component, blend_source] =
            [Key::Location, Key::Component, Key::Index].map(|key| layout.get(key));
        if location.is_none() && component.or(blend_source).is_some() {
            bail!(span, "`component` and `index` need a `location`");
        }
        Ok(Attributes { location, component, blend_source, ..Attributes::default() })
    }

    /// Adds the decorations for transform feedback and streams. `next` is where a block's member goes by default.
    pub(super) fn capture(
        &mut self,
        layout: &LayoutQualifiers,
        next: Option<u32>,
        ty: Type,
        attributes: &mut Attributes,
        span: Span,
    ) -> Outcome<Option<(u32, u32)>> {
        let buffer = layout.get(Key::XfbBuffer).unwrap_or(self.shader.capture_buffer);
        let is_block = self
            .builder
            .module
            .types
            .as_struct(self.builder.module.types.innermost(ty))
            .is_some_and(|declared| declared.is_block);
        self.shader.set_stride(buffer, layout.get(Key::XfbStride), span)?;
        let stream = layout.get(Key::Stream).unwrap_or(self.shader.stream);
        attributes.decorations.extend((stream != 0 && next.is_none()).then(|| (Decoration::Stream, vec![stream])));
        let Some(offset) = layout.get(Key::XfbOffset).or(next).filter(|_| !is_block) else { return Ok(None) };
        if !offset.is_multiple_of(2) || self.contents(ty).contains(Contents::UNSIZED) {
            bail!(span, "what is captured needs a size, and an offset that is a multiple of its components' size");
        }
        attributes.decorations.push((Decoration::Offset, vec![offset]));
        Ok(Some((buffer, offset.saturating_add(u32::try_from(self.data_bytes(ty)).unwrap_or(u32::MAX)))))
    }

    /// Checks the type and the qualifiers of an input, an output or a member of their blocks.
    pub(super) fn check_varying(&self, keywords: Keywords, ty: Type, span: Span) -> Outcome<()> {
        let (is_input, contents, element) =
            (keywords.contains(Keywords::IN), self.contents(ty), self.builder.module.types.innermost(ty));
        let is_outermost =
            (self.stage, is_input) == (Stage::Vertex, true) || (self.stage, is_input) == (Stage::Fragment, false);
        let has_none = self.stage > Stage::Fragment && (self.stage, is_input) != (Stage::Mesh, false);
        let takes_patches = (self.stage, is_input) == (Stage::TessControl, false)
            || (self.stage, is_input) == (Stage::TessEvaluation, true);
        let is_flat = keywords.intersects(Keywords::FLAT | Keywords::PER_VERTEX | Keywords::PER_PRIMITIVE);
        let fault = match () {
            () if has_none => "this stage has no such inputs or outputs",
            () if contents.intersects(Contents::BOOL | Contents::OPAQUE) => {
                "an input or output cannot hold `bool` or an opaque type"
            }
            () if keywords.intersects(Keywords::MEMORY) => "only images and buffers have memory qualifiers",
            () if keywords.contains(Keywords::PATCH) && !takes_patches => {
                "`patch` is for what passes between the tessellation stages"
            }
            () if is_outermost && keywords.intersects(Keywords::VARYING - Keywords::INVARIANT) => {
                "this input or output is not interpolated"
            }
            () if is_outermost && self.builder.module.types.as_struct(element).is_some() => {
                "this input or output cannot be a struct"
            }
            () if is_outermost && !is_input && element.is_matrix() => "a fragment shader's output cannot be a matrix",
            () if (self.stage, is_input) == (Stage::Fragment, true)
                && contents.contains(Contents::DISCRETE)
                && !is_flat =>
            {
                "a fragment shader's input of this type must be `flat`"
            }
            () => return Ok(()),
        };
        polyshade_cfamily::fail(span, fault)
    }
}
