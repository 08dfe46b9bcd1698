//! Variables at global scope.

use polyshade_base::{HashMap, Name, Span};
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::spirv::StorageClass;
use polyshade_ir::{
    self as ir, Access, Dimension, Global, GlobalId, Image, ImageClass, Layout, Length, Override, Pointer, Space,
    Stage, TexelFormat, Type, TypeKind, Value,
};

use super::Varying;
use super::block::Defaults;
use super::loose::Loose;
use super::reference::Referent;
use super::{Key, LayoutQualifiers, reference_keywords};
use crate::ResourceClass;
use crate::extensions::Features;
use crate::lower::operand::{Form, Marks, Operand};
use crate::lower::types::{Contents, Sizing};
use crate::lower::{Lowerer, Symbol};
use crate::syntax::{Declarator, Qualifiers};
use crate::words::Keywords;

#[derive(Default)]
pub struct Globals {
    /// The inputs and outputs that the shader declares.
    pub varyings: Vec<Varying>,
    /// The resources, each with its class and the set and binding that it states.
    pub resources: Vec<(GlobalId, ResourceClass, Option<u32>, Option<u32>)>,
    /// By the struct that a reference points to.
    pub references: HashMap<Type, Referent>,
    pub has_initializers: bool,
    pub(super) defaults: Defaults,
    pub loose: Loose,
    /// The variables that a `switch` has created ahead of their declarators, by the addresses of those.
    pub(super) hoisted: HashMap<usize, Value>,
    pub(super) constant_ids: HashMap<u32, Span>,
    /// The memory that several shared blocks alias, and its length.
    pub aliased: Option<(GlobalId, usize)>,
    /// The layout of each of those blocks.
    pub(super) views: HashMap<Type, Layout>,
}

const SPECIAL_SPACES: [(Keywords, StorageClass, &[Stage]); 7] = {
    use Stage::*;
    [
        (Keywords::TASK_PAYLOAD, StorageClass::TaskPayloadWorkgroupEXT, &[Task, Mesh]),
        (Keywords::TILE_IMAGE, StorageClass::TileImageEXT, &[Fragment]),
        (Keywords::RAY_PAYLOAD, StorageClass::RayPayloadKHR, &[RayGeneration, ClosestHit, Miss]),
        (Keywords::RAY_PAYLOAD_IN, StorageClass::IncomingRayPayloadKHR, &[AnyHit, ClosestHit, Miss]),
        (Keywords::HIT_ATTRIBUTE, StorageClass::HitAttributeKHR, &[Intersection, AnyHit, ClosestHit]),
        (Keywords::CALLABLE_DATA, StorageClass::CallableDataKHR, &[RayGeneration, ClosestHit, Miss, Callable]),
        (Keywords::CALLABLE_DATA_IN, StorageClass::IncomingCallableDataKHR, &[Callable]),
    ]
};

/// The IR's form of the qualifiers that are keywords.
pub fn qualifiers_of(keywords: Keywords) -> ir::Qualifiers {
    use ir::Qualifiers as Q;
    const PAIRS: [(Keywords, Q); 13] = [
        (Keywords::FLAT, Q::FLAT),
        (Keywords::NO_PERSPECTIVE, Q::LINEAR),
        (Keywords::CENTROID, Q::CENTROID),
        (Keywords::SAMPLE, Q::SAMPLE),
        (Keywords::INVARIANT, Q::INVARIANT),
        (Keywords::PATCH, Q::PATCH),
        (Keywords::PER_PRIMITIVE, Q::PER_PRIMITIVE),
        (Keywords::PER_VERTEX, Q::PER_VERTEX),
        (Keywords::COHERENT.union(Keywords::VOLATILE), Q::COHERENT),
        (Keywords::VOLATILE, Q::VOLATILE),
        (Keywords::RESTRICT, Q::RESTRICT),
        (Keywords::READ_ONLY, Q::READ_ONLY),
        (Keywords::WRITE_ONLY, Q::WRITE_ONLY),
    ];
    if !keywords.intersects(Keywords::VARYING | Keywords::MEMORY) {
        return Q::empty();
    }
    PAIRS.into_iter().filter(|pair| keywords.intersects(pair.0)).map(|pair| pair.1).collect()
}

pub fn access_of(keywords: Keywords) -> Access {
    match (keywords.contains(Keywords::READ_ONLY), keywords.contains(Keywords::WRITE_ONLY)) {
        (true, _) => Access::Read,
        (false, true) => Access::Write,
        (false, false) => Access::ReadWrite,
    }
}

impl Lowerer<'_> {
    pub(super) fn global(
        &mut self,
        qualifiers: Qualifiers,
        ty: Type,
        name: Name,
        declarator: &Declarator,
    ) -> Outcome<()> {
        let (keywords, span) = (qualifiers.keywords, declarator.span);
        let (layout, space) = (self.layout_qualifiers(qualifiers.layout)?, self.space_of(qualifiers)?);
        if self.text(name).starts_with("gl_") && qualifiers.intrinsics.is_empty() {
            return self.redeclare_built_in(name, ty, keywords, &layout, span);
        }
        self.check_precision(keywords, ty, span)?;
        if self.redeclare_size(name, ty, span)? {
            return Ok(());
        }
        if declarator.initializer.is_some() && !matches!(space, Space::Private | Space::Workgroup) {
            bail!(span, "in Vulkan, only a plain global or a `const` can have an initializer");
        }
        let is_opaque = self.contents(ty).contains(Contents::OPAQUE);
        let operand = match space {
            Space::Private => self.private_variable(keywords, &layout, ty, name, declarator)?,
            Space::Uniform if is_opaque => self.opaque_uniform(keywords, &layout, ty, name, span)?,
            Space::Uniform => return self.declare_loose_uniform(keywords, &layout, ty, name, span),
            Space::Storage => bail!(span, "a `buffer` variable must be in a block"),
            Space::Input | Space::Output => self.varying(keywords, &layout, ty, name, span)?,
            _ => self.shared_variable(space, keywords, &layout, ty, name, declarator)?,
        };
        self.decorate_by_intrinsics(qualifiers, operand)?;
        if self.text(name).starts_with("gl_") {
            self.scopes.declare(name, Symbol::Operand(operand));
            return Ok(());
        }
        self.bind(name, span, Symbol::Operand(operand))
    }

    /// Where a global with these qualifiers lies. Opaque uniforms and push constants count as `Uniform` here.
    pub(super) fn space_of(&mut self, qualifiers: Qualifiers) -> Outcome<Space> {
        let (keywords, span) = (qualifiers.keywords, qualifiers.span);
        let (space, stages): (_, &[_]) = match keywords & Keywords::STORAGE {
            none if none.is_empty() => (self.intrinsic_space(qualifiers)?.unwrap_or(Space::Private), &[]),
            Keywords::IN => (Space::Input, &[]),
            Keywords::OUT => (Space::Output, &[]),
            Keywords::UNIFORM => (Space::Uniform, &[]),
            Keywords::BUFFER => (Space::Storage, &[]),
            Keywords::SHARED => (Space::Workgroup, &[Stage::Compute, Stage::Task, Stage::Mesh]),
            other => match SPECIAL_SPACES.iter().find(|row| row.0 == other) {
                Some(&(_, class, stages)) => (Space::Raw(class), stages),
                None => bail!(span, "a global has one storage qualifier, and that is not `inout`"),
            },
        };
        if !stages.is_empty() && !stages.contains(&self.stage) {
            bail!(span, "a {} shader has no such storage", self.stage.name());
        }
        if keywords.intersects(Keywords::VARYING) && !matches!(space, Space::Input | Space::Output) {
            bail!(span, "only an input or output can have these qualifiers");
        }
        if keywords.contains(Keywords::CONST) && space != Space::Private {
            bail!(span, "`const` cannot go with another storage qualifier");
        }
        Ok(space)
    }

    pub(in crate::lower) fn add_global(&mut self, name: Name, ty: Type, space: Space, span: Span) -> GlobalId {
        let access = if matches!(space, Space::Input | Space::Handle) { Access::Read } else { Access::ReadWrite };
        let pointer = self.builder.module.types.pointer(Pointer { pointee: ty, space, access, layout: Layout::NONE });
        self.builder.module.globals.push(Global::new(name, pointer, span))
    }

    /// The place of `global`, which gets the attributes that `keywords` stand for.
    pub(super) fn qualify_global(&mut self, global: GlobalId, keywords: Keywords) -> Operand {
        let pointer = self.builder.module.pointer_of(global);
        let mut marks = self.marks_for(keywords, pointer.pointee);
        marks.set(
            Marks::READ_ONLY,
            marks.contains(Marks::READ_ONLY) || !pointer.access.can_write() && pointer.space != Space::Handle,
        );
        let qualifiers = &mut self.builder.module.globals[global].attributes.qualifiers;
        *qualifiers |= qualifiers_of(keywords);
        qualifiers.set(ir::Qualifiers::RELAXED, marks.is_relaxed());
        if self.profile.is_all_invariant && pointer.space == Space::Output && self.stage != Stage::Fragment {
            *qualifiers |= ir::Qualifiers::INVARIANT;
        }
        Operand::place(global.into(), pointer.pointee, marks)
    }

    /// Gives its size to an array that was declared without one, if that is what this declaration does.
    pub(super) fn redeclare_size(&mut self, name: Name, ty: Type, span: Span) -> Outcome<bool> {
        let known = match self.scopes.find(name) {
            Some(&Symbol::Operand(known)) => Some(known),
            _ => self.predeclared[polyshade_base::Handle::index(name)],
        };
        let Some((TypeKind::Array(element, old), TypeKind::Array(same, new))) =
            known.map(|known| (self.builder.kind(known.ty), self.builder.kind(ty)))
        else {
            return Ok(false);
        };
        let Some(implicit) =
            Self::as_implicit(old).filter(|_| element == same).map(|index| &mut self.types.implicit[index])
        else {
            return Ok(false);
        };
        match (implicit.source, new) {
            (Sizing::Use, Length::Fixed(count)) if count < implicit.used => {
                bail!(span, "an earlier index is beyond this size")
            }
            (Sizing::Use, Length::Fixed(count)) => implicit.source = Sizing::Redeclared(count),
            (Sizing::Use, Length::Runtime) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn private_variable(
        &mut self,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        ty: Type,
        name: Name,
        declarator: &Declarator,
    ) -> Outcome<Operand> {
        layout.allow(&[Key::ConstantId], "a plain global")?;
        if keywords.intersects(Keywords::MEMORY) && !self.is_reference(ty) {
            bail!(declarator.span, "only images and buffers have memory qualifiers");
        }
        let (span, (ty, value)) = (declarator.span, self.initial_value(keywords, ty, declarator)?);
        if let Some(id) = layout.get(Key::ConstantId) {
            let default = value.filter(|value| {
                keywords.contains(Keywords::CONST) && ty.is_scalar() && value.get().as_constant().is_some()
            });
            let default = default.ok_or_else(|| {
                Failure::new(span, "`constant_id` applies only to a `const` scalar with a fixed value")
            })?;
            return self.numbered_constant(name, id, default, span);
        }
        if let Some(value) = value.filter(|value| keywords.contains(Keywords::CONST) && value.is_early()) {
            return Ok(value);
        }
        let global = self.add_global(name, ty, Space::Private, span);
        match value {
            Some(value) if value.is_early() => self.builder.module.globals[global].initializer = value.get(),
            Some(value) if keywords.contains(Keywords::CONST) && !self.is_computed_from_constants(value.get()) => {
                bail!(span, "a global `const` needs a constant expression");
            }
            Some(value) => {
                self.globals.has_initializers = true;
                self.builder.store(global.into(), value.get());
            }
            None => {}
        }
        let operand = self.qualify_global(global, keywords - Keywords::MEMORY);
        Ok(Operand { marks: operand.marks | Marks::of(reference_keywords(keywords)), ..operand })
    }

    /// Whether `value` is a constant expression that only SPIR-V cannot keep as one, as with floats of specialization
    /// constants.
    fn is_computed_from_constants(&self, value: Value) -> bool {
        let code = &self.builder.draft.code;
        let is_store = |index: &usize| code[*index].op == ir::Op::Store;
        let first = (0..value.payload()).rfind(is_store).map_or(0, |store| store + 1);
        let is_constant = |index: usize| match code[index].op {
            ir::Op::Call => false,
            _ => code
                .operands_at(index)
                .iter()
                .filter_map(|operand| operand.as_global())
                .all(|global| self.builder.module.pointer_of(global).space == Space::Private),
        };
        (first..code.len()).all(is_constant)
    }

    /// A constant with `layout(constant_id = …)`.
    pub(super) fn numbered_constant(&mut self, name: Name, id: u32, default: Operand, span: Span) -> Outcome<Operand> {
        if let Some(earlier) = self.globals.constant_ids.insert(id, span) {
            return Err(
                Failure::new(span, format!("the `constant_id` {id} is used twice")).note(earlier, "first used here")
            );
        }
        Ok(Operand { form: Form::Value(self.specialization_constant(name, id, default, span)), ..default })
    }

    pub(in crate::lower) fn specialization_constant(
        &mut self,
        name: Name,
        id: u32,
        default: Operand,
        span: Span,
    ) -> Value {
        self.early.add_default(default.get());
        self.builder.module.add_override(Override {
            name,
            id: Some(id),
            ty: default.ty,
            default: default.get(),
            preserved: true,
            span,
        })
    }

    /// A variable that a workgroup shares, or that stages of a ray or mesh pipeline pass on.
    pub(super) fn shared_variable(
        &mut self,
        space: Space,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        ty: Type,
        name: Name,
        declarator: &Declarator,
    ) -> Outcome<Operand> {
        layout.allow(if space == Space::Workgroup { &[] } else { &[Key::Location] }, "this storage")?;
        let (span, (ty, value)) = (declarator.span, self.initial_value(keywords, ty, declarator)?);
        let global = self.add_global(name, ty, space, span);
        if let Some(value) = value {
            let is_null = matches!(declarator.initializer.map(|at| self.ast[at]), Some(polyshade_cfamily::ast::Expr::Initializers(list)) if list.is_empty());
            if !is_null {
                bail!(span, "`shared` memory can only be initialized with `{{}}`");
            }
            self.builder.module.globals[global].initializer = value.get();
        }
        let (module, location) = (&*self.builder.module, layout.get(Key::Location));
        let has_many = matches!(
            space,
            Space::Workgroup
                | Space::Raw(StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR | StorageClass::TileImageEXT)
        );
        let clashes = |&(id, other): &(GlobalId, &Global)| {
            id != global
                && module.pointer_of(id).space == space
                && (!has_many || location.is_some() && other.attributes.location == location)
        };
        if let Some((_, other)) = (space != Space::Workgroup).then(|| module.globals.entries().find(clashes)).flatten()
        {
            return Err(
                Failure::new(span, "another variable has this storage and location").note(other.span, "the other one")
            );
        }
        self.builder.module.globals[global].attributes.location = location;
        let mut operand = self.qualify_global(global, keywords - Keywords::MEMORY);
        let is_written = match space {
            Space::Raw(StorageClass::HitAttributeKHR) => self.stage == Stage::Intersection,
            Space::Raw(StorageClass::TaskPayloadWorkgroupEXT) => self.stage == Stage::Task,
            _ => true,
        };
        operand.marks.set(Marks::READ_ONLY, !is_written);
        operand.marks.set(Marks::VOLATILE, keywords.contains(Keywords::VOLATILE));
        Ok(operand)
    }

    fn opaque_uniform(
        &mut self,
        keywords: Keywords,
        layout: &LayoutQualifiers,
        ty: Type,
        name: Name,
        span: Span,
    ) -> Outcome<Operand> {
        let kind = self.builder.kind(self.builder.module.types.innermost(ty));
        let (class, extra) = match kind {
            TypeKind::Image(image @ Image { class: ImageClass::Storage(..), .. }) => {
                self.check_format(image, layout.format, keywords, span)?;
                (ResourceClass::Image, Key::Format)
            }
            TypeKind::Image(Image { dimension: Dimension::Subpass, .. }) => {
                self.need_stage(&[Stage::Fragment], span, "subpassInput")?;
                if self.profile.has(Features::TILE_IMAGE) {
                    bail!(span, "a shader that reads tile images cannot have a subpass input");
                }
                let is_optional = self.profile.has(Features::ANY_ATTACHMENT) && self.builder.kind(ty) == kind;
                if !layout.has(Key::Attachment) && !is_optional {
                    bail!(span, "a subpass input needs `layout(input_attachment_index = …)`");
                }
                (ResourceClass::Texture, Key::Attachment)
            }
            TypeKind::Image(_) | TypeKind::Combined(_) | TypeKind::AccelerationStructure | TypeKind::Raw(_) => {
                (ResourceClass::Texture, Key::Set)
            }
            TypeKind::Sampler(_) => (ResourceClass::Sampler, Key::Set),
            _ => bail!(span, "in Vulkan, `{}` cannot be a uniform", self.spell(ty)),
        };
        layout.allow(&[Key::Set, Key::Binding, Key::Location, extra], "this type")?;
        if keywords.intersects(Keywords::MEMORY - Keywords::COHERENT) && class != ResourceClass::Image {
            bail!(span, "only images and buffers have memory qualifiers");
        }
        let ty = self.with_format(ty, layout.format.unwrap_or(TexelFormat::Unknown), access_of(keywords));
        let ty = self.resource_array(ty, span)?;
        let global = self.add_global(name, ty, Space::Handle, span);
        self.builder.module.globals[global].attributes.input_attachment = layout.get(Key::Attachment);
        self.globals.resources.push((global, class, layout.get(Key::Set), layout.get(Key::Binding)));
        Ok(self
            .qualify_global(global, if class == ResourceClass::Image { keywords } else { keywords - Keywords::MEMORY }))
    }

    /// An array of resources with no size is as long as its descriptors where they can be indexed freely.
    pub(super) fn resource_array(&mut self, ty: Type, span: Span) -> Outcome<Type> {
        match self.builder.kind(ty) {
            TypeKind::Array(element, _) if matches!(self.builder.kind(element), TypeKind::Array(..)) => {
                bail!(span, "Vulkan cannot bind an array of arrays");
            }
            TypeKind::Array(_, Length::Runtime) if !self.profile.has(Features::NON_UNIFORM) => {
                if self.profile.is_es {
                    bail!(span, "this array needs a size");
                }
                let length = self.implicit_length(Sizing::Use);
                Ok(self.resized(ty, length))
            }
            _ => Ok(ty),
        }
    }

    fn check_format(&self, image: Image, format: Option<TexelFormat>, keywords: Keywords, span: Span) -> Outcome<()> {
        match format {
            Some(format) if format.scalar() != image.scalar => {
                bail!(span, "this format does not suit the image's type")
            }
            None if self.profile.is_es && !keywords.contains(Keywords::WRITE_ONLY) => {
                bail!(span, "an image that can be read needs a format")
            }
            _ => Ok(()),
        }
    }
}
