//! The attributes of an input or output, and the rules that hold whatever the stage.

use polyshade_base::{Diagnostic, Order, Span};
use polyshade_ir::{BuiltIn, ExecutionMode, Length, Member, Qualifiers, Scalar, Type, TypeKind};

use super::built_in::{BUILT_IN_VALUES, BuiltInValue};
use crate::check::{Checker, Feature};
use crate::syntax::ast::{Attribute, AttributeKind, Extensions, Identifier, List};
use crate::{Outcome, unknown_name};

#[derive(Clone, Copy, Default)]
pub struct Io {
    pub built_in: Option<&'static BuiltInValue>,
    pub depth_mode: Option<ExecutionMode>,
    pub location: Option<u32>,
    pub blend_source: Option<u32>,
    pub qualifiers: Qualifiers,
    /// The `@builtin` or `@location`.
    pub span: Span,
}

impl Io {
    pub fn is_present(&self) -> bool {
        self.built_in.is_some() || self.location.is_some()
    }
}

impl Checker<'_> {
    /// The attributes of a parameter, a result or a struct member of the type `ty`.
    pub(super) fn io(&mut self, attributes: List<Attribute>, ty: Type, is_member: bool) -> Outcome<Io> {
        let (mut io, attributes) = (Io::default(), &self.ast.attributes[attributes]);
        for attribute in attributes {
            match attribute.kind {
                AttributeKind::Builtin(..) | AttributeKind::Location(_) if io.is_present() => {
                    return self.error(attribute.span, "an input or output has `@builtin` or `@location`, not both");
                }
                AttributeKind::Builtin(name, mode) => {
                    let value = self.built_in_value(name, ty)?;
                    (io.built_in, io.span) = (Some(value), name.span);
                    io.depth_mode = mode.map(|mode| self.depth_mode(value, mode)).transpose()?;
                }
                AttributeKind::Location(at) => {
                    (io.location, io.span) = (Some(self.attribute_number(at, 0)?), attribute.span);
                    if ty.is_matrix() || ty.scalar().is_none_or(|scalar| scalar == Scalar::Bool) {
                        return self.misplaced_attribute(
                            attribute,
                            &format!("`{}`, only to numbers and vectors of them", self.spell(ty)),
                        );
                    }
                }
                AttributeKind::Interpolate(..) | AttributeKind::Invariant => {}
                AttributeKind::BlendSrc(_) | AttributeKind::Align(_) | AttributeKind::Size(_) if is_member => {}
                _ => {
                    return self
                        .misplaced_attribute(attribute, if is_member { "a member" } else { "a parameter or result" });
                }
            }
        }
        attributes.iter().try_for_each(|attribute| self.qualify(&mut io, attribute, ty))?;
        Ok(io)
    }

    /// Applies an attribute that depends on `@builtin` or `@location`.
    fn qualify(&mut self, io: &mut Io, attribute: &Attribute, ty: Type) -> Outcome {
        match attribute.kind {
            AttributeKind::Interpolate(..) | AttributeKind::BlendSrc(_) if io.location.is_none() => {
                return self.error(attribute.span, format!("`@{}` needs `@location`", self.name(attribute.name)));
            }
            AttributeKind::Interpolate(kind, sampling) => io.qualifiers |= self.interpolation(kind, sampling, ty)?,
            AttributeKind::BlendSrc(at) => {
                self.need(Feature::Extension(Extensions::DUAL_SOURCE_BLENDING), attribute.span, "`@blend_src`");
                io.blend_source = Some(self.attribute_number(at, 0)?);
                if io.blend_source > Some(1) {
                    return self.error_at(at, "a blend source is 0 or 1");
                }
            }
            AttributeKind::Invariant if io.built_in.is_none_or(|value| value.built_in != BuiltIn::Position) => {
                return self.error(attribute.span, "`@invariant` applies only to `@builtin(position)`");
            }
            AttributeKind::Invariant => io.qualifiers |= Qualifiers::INVARIANT,
            _ => {}
        }
        Ok(())
    }

    fn built_in_value(&mut self, name: Identifier, ty: Type) -> Outcome<&'static BuiltInValue> {
        const MOST_CLIP_DISTANCES: u32 = 8;
        let text = self.name(name.name);
        let Some(value) = BUILT_IN_VALUES.iter().find(|value| value.name == text) else {
            let known = BUILT_IN_VALUES.iter().map(|value| value.name);
            return Err(self.report(unknown_name(name.span, "built-in value", text, known)));
        };
        self.need(Feature::Extension(value.extension), name.span, "this built-in value");
        let expected = match (value.built_in, self.ir.kind(ty)) {
            (BuiltIn::ClipDistance, TypeKind::Array(Type::F32, Length::Fixed(..=MOST_CLIP_DISTANCES))) => {
                return Ok(value);
            }
            (BuiltIn::ClipDistance, _) => format!("`array<f32, N>` with `N` up to {MOST_CLIP_DISTANCES}"),
            _ if ty == value.ty => return Ok(value),
            _ => format!("`{}`", self.spell(value.ty)),
        };
        self.error(name.span, format!("`{}` has the type {expected}, not `{}`", value.name, self.spell(ty)))
    }

    fn depth_mode(&mut self, value: &BuiltInValue, mode: Identifier) -> Outcome<ExecutionMode> {
        match self.name(mode.name) {
            _ if value.built_in != BuiltIn::FragDepth => self.error(mode.span, "only `frag_depth` takes a mode"),
            "less" => Ok(ExecutionMode::DepthLess),
            "greater" => Ok(ExecutionMode::DepthGreater),
            _ => self.error(mode.span, "a depth mode is `less` or `greater`"),
        }
    }

    fn interpolation(&mut self, kind: Identifier, sampling: Option<Identifier>, ty: Type) -> Outcome<Qualifiers> {
        let base = match self.name(kind.name) {
            "flat" => Qualifiers::FLAT,
            "perspective" => Qualifiers::empty(),
            "linear" => Qualifiers::LINEAR,
            other => {
                return Err(self.report(unknown_name(
                    kind.span,
                    "interpolation type",
                    other,
                    ["flat", "perspective", "linear"],
                )));
            }
        };
        let is_flat = base == Qualifiers::FLAT;
        if !is_flat && ty.scalar().is_some_and(Scalar::is_integer) {
            return self.error(kind.span, "integers are interpolated as `flat`");
        }
        let Some(sampling) = sampling else { return Ok(base) };
        Ok(base
            | match (is_flat, self.name(sampling.name)) {
                (true, "first") | (false, "center") => Qualifiers::empty(),
                (true, "either") => Qualifiers::FLAT_EITHER,
                (false, "centroid") => Qualifiers::CENTROID,
                (false, "sample") => Qualifiers::SAMPLE,
                (true, _) => return self.error(sampling.span, "the sampling of `flat` is `first` or `either`"),
                (false, _) => return self.error(sampling.span, "the sampling is `center`, `centroid` or `sample`"),
            })
    }

    /// Checks that a struct's members have distinct locations, or are the two sources of dual-source blending.
    pub(super) fn check_member_locations(&mut self, ios: &[Io], members: &[Member]) -> Outcome {
        let Some(blended) = ios.iter().find(|io| io.blend_source.is_some()) else {
            return self.check_distinct(ios.iter());
        };
        let located: Vec<_> = ios.iter().zip(members).filter(|(io, _)| io.location.is_some()).collect();
        match located[..] {
            [(a, first), (b, second)]
                if [a, b].iter().all(|io| io.location == Some(0) && io.blend_source.is_some())
                    && a.blend_source != b.blend_source =>
            {
                if first.ty == second.ty {
                    Ok(())
                } else {
                    self.error(b.span, "the two blend sources must have one type")
                }
            }
            _ => {
                let error =
                    Diagnostic::error(blended.span, "dual-source blending needs exactly two members with a location");
                Err(self.report(error.help("give both `@location(0)`, one `@blend_src(0)` and one `@blend_src(1)`")))
            }
        }
    }

    /// Checks that no two of `ios` have one location.
    pub(super) fn check_distinct<'io>(&mut self, ios: impl Iterator<Item = &'io Io>) -> Outcome {
        let mut located: smallvec::SmallVec<[_; 16]> = ios.filter_map(|io| Some((io.location?, io.span))).collect();
        located.order();
        let Some(pair) = located.windows(2).find(|pair| pair[0].0 == pair[1].0) else { return Ok(()) };
        let error = Diagnostic::error(pair[1].1, format!("the location {} is used twice", pair[0].0));
        Err(self.report(error.note(pair[0].1, "first used here")))
    }
}
