//! Flattens the parameters of an entry point into input and output variables, and gives those their locations.

use polyshade_base::{HashMap, Name, Span};
use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::{Failure, Outcome, bail, fail};
use polyshade_ir::{BuiltIn, Decoration, Global, GlobalId, Pointer, Qualifiers, Space, Stage, Type, Value};

use super::semantics::{self, Holder, System};
use super::varying::{Leaf, Parts, Varying};
use super::{Lowerer, VaryingId};
use crate::syntax::{Attr, Modifiers};
use crate::types::{Base, Kind, Traits, Ty};

/// The variables that the inputs, or the outputs, of one entry point may be flattened into.
const VARIABLES: usize = 1 << 12;

/// The inputs and outputs of one entry point so far.
#[derive(Default)]
pub struct Signature {
    stage: Option<Stage>,
    pub entries: Vec<Entry>,
    /// The semantics that are taken, by direction, stream, name and index.
    taken: HashMap<(bool, u32, String, u32), Span>,
}

pub struct Entry {
    pub leaf: VaryingId,
    pub variable: GlobalId,
    pub is_output: bool,
    pub semantic: Name,
    pub index: u32,
    pub span: Span,
    pub placement: Placement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    BuiltIn,
    /// So many floats of a clip or cull distance, for so many vertices.
    Shared(u32, Option<u32>),
    /// So many locations, from the one that the source states.
    Locations(u32, Option<u32>),
}

/// Where a part of a parameter stands, and what it inherits from the parts around it.
#[derive(Clone, Copy)]
pub struct Site {
    pub is_output: bool,
    /// How many vertices or primitives its variables are arrays of.
    pub arrayed: Option<u32>,
    /// `PATCH` or `PER_PRIMITIVE`.
    pub qualifiers: Qualifiers,
    pub stream: u32,
    pub modifiers: Modifiers,
    /// Whether it is in an array of structs, whose elements repeat their semantics.
    pub repeats: bool,
}

impl Site {
    pub fn new(is_output: bool) -> Self {
        Self {
            is_output,
            arrayed: None,
            qualifiers: Qualifiers::empty(),
            stream: 0,
            modifiers: Modifiers::empty(),
            repeats: false,
        }
    }
}

/// A semantic that numbers the parts inside it, and a location that does.
#[derive(Default)]
struct Inherited {
    semantic: Option<(Name, u32)>,
    location: Option<u32>,
}

impl Signature {
    pub fn new(stage: Stage) -> Self {
        Self { stage: Some(stage), ..Self::default() }
    }

    pub fn variables(&self) -> Vec<Value> {
        self.entries.iter().map(|entry| entry.variable.into()).collect()
    }
}

impl Lowerer<'_> {
    /// Declares the variables for a parameter or a result of `ty`.
    pub(super) fn declare_varying(&mut self, ty: Ty, decl: DeclId, site: Site) -> Outcome<VaryingId> {
        self.complete(ty, self.syntax[decl].span)?;
        self.flatten(ty, decl, true, site, &mut Inherited::default())
    }

    /// `is_own` says whether `decl` declares this part, and not something around it.
    fn flatten(
        &mut self,
        ty: Ty,
        decl: DeclId,
        is_own: bool,
        mut site: Site,
        outer: &mut Inherited,
    ) -> Outcome<VaryingId> {
        let span = self.syntax[decl].span;
        let mut inner = Inherited { semantic: outer.semantic, location: outer.location };
        if is_own {
            let modifiers = self.syntax[decl].modifiers;
            site.modifiers = modifiers
                | if modifiers.intersects(Modifiers::INTERPOLATION) { Modifiers::empty() } else { site.modifiers };
            let own = self.syntax.semantic(decl).map(|(name, _)| (name, semantics::split(self.text(name)).1));
            inner.semantic = outer.semantic.or(own);
            if let Some(attribute) = self.syntax.attribute(decl, Attr::Location) {
                inner.location = Some(self.attribute_number(attribute, 0)?);
            }
        }
        if self.interface.signature.entries.len() >= VARIABLES
            || self.types.traits(ty).contains(Traits::RESOURCE)
            || self.types.innermost(ty).1 == 0
        {
            bail!(span, "`{}` cannot be an input or an output of a stage", self.show(ty));
        }
        let varying = match (self.types.record(self.types.innermost(ty).0), self.types.array(ty)) {
            (None, _) => self.declare_leaf(ty, decl, site, &mut inner)?,
            (Some(_), Some((element, length))) => {
                let site = Site { repeats: true, ..site };
                let parts =
                    (0..length.min(VARIABLES as u32 + 1)).map(|_| self.flatten(element, decl, false, site, &mut inner));
                let parts = Parts::Composite(parts.collect::<Outcome<_>>()?);
                self.interface.varyings.push(Varying { ty, is_output: site.is_output, parts })
            }
            (Some(record), None) => {
                let fields = self.types.records[record].fields.clone();
                let parts = fields.iter().map(|field| {
                    self.flatten(field.ty, field.decl.unwrap_or(decl), field.decl.is_some(), site, &mut inner)
                });
                let parts = Parts::Composite(parts.collect::<Outcome<_>>()?);
                self.interface.varyings.push(Varying { ty, is_output: site.is_output, parts })
            }
        };
        *outer =
            Inherited { semantic: outer.semantic.and(inner.semantic), location: outer.location.and(inner.location) };
        Ok(varying)
    }

    fn declare_leaf(&mut self, ty: Ty, decl: DeclId, site: Site, inherited: &mut Inherited) -> Outcome<VaryingId> {
        let (span, stage) =
            (self.syntax[decl].span, self.interface.signature.stage.expect("an entry point has a stage"));
        let (element, count) = self.types.innermost(ty);
        let element = self.types.decayed(element);
        if !element.is_numeric() {
            bail!(span, "`{}` cannot be an input or an output of a stage", self.show(ty));
        }
        let rows = count.saturating_mul(if element.has_rows() { element.rows() } else { 1 });
        let stated = self
            .syntax
            .attribute(decl, Attr::BuiltIn)
            .map(|attribute| self.attribute_text(attribute, 0))
            .transpose()?;
        let Some((semantic, index)) = inherited.semantic.or(stated.map(|name| (name, 0))) else {
            bail!(
                span,
                "`{}` is an {} of the stage, so it needs a semantic",
                self.text(self.syntax[decl].name),
                direction(site)
            );
        };
        inherited.semantic = inherited.semantic.map(|_| (semantic, index.saturating_add(rows)));
        let name = semantics::split(self.text(semantic)).0.to_ascii_uppercase();
        let system = match stated {
            Some(stated) => {
                semantics::named_built_in(self.text(stated), stage, site.is_output).unwrap_or(System::Misplaced)
            }
            None => system_at(site, &name, stage),
        };
        let is_repeatable =
            site.repeats || stage == Stage::TessControl && !site.is_output && matches!(system, System::BuiltIn(..));
        semantics::implied_mode(&name).into_iter().for_each(|mode| self.add_mode(mode, &[]));
        let key = (site.is_output, site.stream * 2 + u32::from(site.arrayed.is_some()), name, index);
        if let Some(first) = self.interface.signature.taken.insert(key, span).filter(|_| !is_repeatable) {
            let message = format!("two {}s have the semantic `{}`", direction(site), self.text(semantic));
            return Err(Failure::new(span, message).note(first, "this is the other"));
        }
        let (leaf, placement) = match system {
            System::Misplaced => bail!(
                span,
                "`{}` cannot be an {} of a {} shader",
                self.text(stated.unwrap_or(semantic)),
                direction(site),
                stage.name()
            ),
            System::BuiltIn(built_in, holder) => self.built_in_leaf(ty, decl, site, built_in, holder)?,
            System::User | System::Target => {
                let is_wide = element.base().scalar().bytes() == 8
                    && (if element.has_rows() { element.columns() } else { element.lanes() }) > 2;
                let (count, location) = (rows << u32::from(is_wide), inherited.location);
                inherited.location = location.map(|location| location.saturating_add(count));
                let location = location.or(matches!(system, System::Target).then_some(index));
                (self.user_leaf(ty, decl, site)?, Placement::Locations(count, location))
            }
        };
        let variable = leaf.variable.as_global().expect("a varying is a global");
        let full = self.with_index(semantic, index);
        self.describe(variable, full, element, decl, site)?;
        let leaf = self.interface.varyings.push(Varying { ty, is_output: site.is_output, parts: Parts::Leaf(leaf) });
        self.interface.signature.entries.push(Entry {
            leaf,
            variable,
            is_output: site.is_output,
            semantic: full,
            index,
            span,
            placement,
        });
        Ok(leaf)
    }

    /// `semantic`, ending in `index` in place of its own.
    fn with_index(&mut self, semantic: Name, index: u32) -> Name {
        match semantics::split(self.text(semantic)) {
            (_, own) if own == index => semantic,
            (stem, _) => self.intern(&format!("{stem}{index}")),
        }
    }

    pub(super) fn arrayed(&mut self, ty: Type, count: Option<u32>) -> Type {
        count.map_or(ty, |count| self.builder.module.types.array(ty, count))
    }

    /// `ty` with `uint` for `bool`, which a stage cannot pass on.
    fn passable(&mut self, ty: Ty) -> Ty {
        match self.types.array(ty) {
            Some((element, length)) => {
                let element = self.passable(element);
                self.types.intern(Kind::Array(element, length))
            }
            None if ty.is_numeric() && ty.base() == Base::Bool => ty.with_base(Base::Uint),
            None => ty,
        }
    }

    fn user_leaf(&mut self, ty: Ty, decl: DeclId, site: Site) -> Outcome<Leaf> {
        let (held, is_fragment_input) =
            (self.passable(ty), self.interface.stage == Some(Stage::Fragment) && !site.is_output);
        let at_vertices = is_fragment_input
            && site.modifiers.contains(Modifiers::FLAT)
            && self.builder.module.names.find("GetAttributeAtVertex").is_some();
        let lowered = self.lowered(held)?;
        let lowered = self.arrayed(lowered, if at_vertices { Some(3) } else { site.arrayed });
        let pointer = self
            .builder
            .module
            .types
            .pointer(Pointer::plain(lowered, if site.is_output { Space::Output } else { Space::Input }));
        let mut global = Global::new(self.syntax[decl].name, pointer, self.syntax[decl].span);
        global.attributes.qualifiers.set(Qualifiers::PER_VERTEX, at_vertices);
        if let Some(attribute) = self.syntax.attribute(decl, Attr::Index) {
            match self.attribute_number(attribute, 0)? {
                source @ 0..=1 => global.attributes.blend_source = Some(source),
                _ => return fail(attribute.span, "the index of a blend source is 0 or 1"),
            }
        }
        Ok(Leaf {
            variable: self.builder.module.globals.push(global).into(),
            held,
            first: None,
            at_vertices,
            is_inverted: false,
        })
    }

    fn built_in_leaf(
        &mut self,
        ty: Ty,
        decl: DeclId,
        site: Site,
        mut built_in: BuiltIn,
        holder: Holder,
    ) -> Outcome<(Leaf, Placement)> {
        let (element, scalars) = (self.types.decayed(self.types.innermost(ty).0), self.types.leaves(ty));
        let (held, fits) = match holder {
            Holder::Plain(held) => {
                let is_same_kind = held.base().is_float() == element.base().is_float()
                    || matches!(built_in, BuiltIn::FrontFacing | BuiltIn::PointSize);
                let is_whole = scalars == held.lanes() || scalars < held.lanes() && !site.is_output;
                let is_position = ty.is_vector() && ty.base() != Base::Double;
                let is_signed = element.base() == Base::Int && held.base() == Base::Uint;
                (
                    if is_signed { held.with_base(Base::Int) } else { held },
                    is_same_kind && is_whole && (is_position || built_in != BuiltIn::Position),
                )
            }
            Holder::Array(base, length) => (self.types.intern(Kind::Array(Ty::of(base), length)), scalars <= length),
            Holder::Shared => {
                (self.types.intern(Kind::Array(Ty::FLOAT, scalars)), element.base().is_float() && scalars <= 8)
            }
        };
        if !fits {
            bail!(
                self.syntax[decl].span,
                "this system value is `{}`, and cannot be `{}`",
                self.show(held),
                self.show(ty)
            );
        }
        if built_in == BuiltIn::BaryCoordKHR && site.modifiers.contains(Modifiers::NO_PERSPECTIVE) {
            built_in = BuiltIn::BaryCoordNoPerspKHR;
        }
        let lowered = self.lowered(held)?;
        let lowered = self.arrayed(lowered, site.arrayed);
        let variable = self.built_in_global(built_in, site.is_output, lowered, self.syntax[decl].name);
        // Another entry point may have declared it with the other sign.
        let is_signed = self
            .builder
            .module
            .types
            .innermost(self.builder.pointer_of(variable).pointee)
            .scalar()
            .is_some_and(|it| it.is_signed());
        let held = if held.is_numeric() && held.base().is_integer() {
            held.with_base(if is_signed { Base::Int } else { Base::Uint })
        } else {
            held
        };
        let is_inverted = self.options.invert_y
            && built_in == BuiltIn::Position
            && site.is_output
            && self.interface.stage != Some(Stage::TessControl);
        let leaf = Leaf { variable, held, first: (!held.is_numeric()).then_some(0), at_vertices: false, is_inverted };
        Ok((leaf, if holder == Holder::Shared { Placement::Shared(scalars, site.arrayed) } else { Placement::BuiltIn }))
    }

    fn describe(&mut self, variable: GlobalId, semantic: Name, element: Ty, decl: DeclId, site: Site) -> Outcome<()> {
        const QUALIFIERS: [(Modifiers, Qualifiers); 4] = [
            (Modifiers::FLAT, Qualifiers::FLAT),
            (Modifiers::NO_PERSPECTIVE, Qualifiers::LINEAR),
            (Modifiers::CENTROID, Qualifiers::CENTROID),
            (Modifiers::SAMPLE, Qualifiers::SAMPLE),
        ];
        let is_interpolated = self.interface.stage == Some(Stage::Fragment) && !site.is_output;
        let is_built_in = self.builder.module.globals[variable].attributes.built_in.is_some();
        if is_interpolated
            && !is_built_in
            && !element.base().is_float()
            && site.modifiers.intersects(Modifiers::INTERPOLATION - Modifiers::FLAT)
        {
            bail!(self.syntax[decl].span, "`{}` cannot be interpolated", self.show(element));
        }
        let mut decorations = self.decorations(decl)?;
        decorations.extend((site.stream > 0).then(|| (Decoration::Stream, vec![site.stream])));
        let attributes = &mut self.builder.module.globals[variable].attributes;
        let interpolation: Qualifiers =
            QUALIFIERS.iter().filter(|row| site.modifiers.contains(row.0)).map(|row| row.1).collect();
        attributes.qualifiers |= match attributes.built_in {
            None if attributes.qualifiers.contains(Qualifiers::PER_VERTEX) => Qualifiers::empty(),
            None if element.base().is_relaxed() => interpolation | site.qualifiers | Qualifiers::RELAXED,
            None => interpolation | site.qualifiers,
            Some(BuiltIn::Position) if site.is_output && site.modifiers.contains(Modifiers::PRECISE) => {
                Qualifiers::INVARIANT
            }
            Some(BuiltIn::FragCoord | BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR) => {
                interpolation & (Qualifiers::CENTROID | Qualifiers::SAMPLE)
            }
            Some(_) => site.qualifiers & Qualifiers::PER_PRIMITIVE,
        };
        (attributes.semantic, attributes.decorations) = (Some(semantic), decorations);
        Ok(())
    }

    /// Declares the array of a mesh's primitives, each of which is a `ty` of vertex indices.
    pub(super) fn declare_indices(&mut self, ty: Ty, count: u32, decl: DeclId) -> Outcome<VaryingId> {
        use polyshade_ir::ExecutionMode::{OutputLinesEXT, OutputPoints, OutputTrianglesEXT};
        let kinds = [
            (OutputPoints, BuiltIn::PrimitivePointIndicesEXT),
            (OutputLinesEXT, BuiltIn::PrimitiveLineIndicesEXT),
            (OutputTrianglesEXT, BuiltIn::PrimitiveTriangleIndicesEXT),
        ];
        let kind = kinds.get(ty.lanes() as usize - 1).filter(|kind| {
            ty.is_numeric() && ty.base().is_integer() && self.interface.modes.iter().any(|mode| mode.0 == kind.0)
        });
        let Some(&(_, built_in)) = kind else {
            bail!(self.syntax[decl].span, "indices of `{}` do not fit the output topology", self.show(ty))
        };
        let (held, site) = (Ty::with_size(Base::Uint, ty.lanes()), Site { arrayed: Some(count), ..Site::new(true) });
        let (leaf, placement) = self.built_in_leaf(held, decl, site, built_in, Holder::Plain(held))?;
        let (variable, name) = (leaf.variable.as_global().expect("a varying is a global"), self.syntax[decl].name);
        let leaf = self.interface.varyings.push(Varying { ty, is_output: true, parts: Parts::Leaf(leaf) });
        self.interface.signature.entries.push(Entry {
            leaf,
            variable,
            is_output: true,
            semantic: name,
            index: 0,
            span: self.syntax[decl].span,
            placement,
        });
        Ok(leaf)
    }
}

fn direction(site: Site) -> &'static str {
    if site.is_output { "output" } else { "input" }
}

fn is_per_vertex(built_in: BuiltIn) -> bool {
    matches!(built_in, BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
}

/// What the semantic `name` means at `site`. Between some stages, a system value is passed on like any other.
fn system_at(site: Site, name: &str, stage: Stage) -> System {
    let (is_arrayed_input, is_patch) =
        (!site.is_output && site.arrayed.is_some(), site.qualifiers.contains(Qualifiers::PATCH));
    match semantics::system_value(name, stage, site.is_output) {
        System::BuiltIn(built_in, _) if is_arrayed_input && !is_per_vertex(built_in) => System::User,
        System::BuiltIn(built_in, _) if is_patch && is_per_vertex(built_in) => System::User,
        System::User if matches!(stage, Stage::Compute | Stage::Task) || stage == Stage::Mesh && !site.is_output => {
            System::Misplaced
        }
        system => system,
    }
}
