//! Interface blocks.

use polyshade_base::{Name, limits};
use polyshade_cfamily::ast::List;
use polyshade_cfamily::{Failure, Outcome, bail};
use polyshade_ir::spirv::StorageClass;
use polyshade_ir::{
    self as ir, Access, Attributes, Global, Length, Member, Op, Pointer, Space, Stage, Struct, Type, TypeKind, Value,
};

use super::global::{access_of, qualifiers_of};
use super::{Key, LayoutQualifiers};
use crate::ResourceClass;
use crate::extensions::{Features, Gate};
use crate::lower::memory_layout::{Packing, Placement, Shape};
use crate::lower::operand::{Marks, Operand};
use crate::lower::types::{Contents, Implicit, Sizing};
use crate::lower::{Lowerer, Symbol};
use crate::syntax::{Block, Declaration, Declarator, Field};
use crate::words::Keywords;

/// What `layout(…) uniform;` and `layout(…) buffer;` have set, in that order.
pub type Defaults = [(Option<Packing>, bool); 2];

impl Lowerer<'_> {
    pub(in crate::lower) fn set_block_defaults(&mut self, is_storage: bool, layout: &LayoutQualifiers) -> Outcome<()> {
        layout.allow(&[Key::Packing, Key::Majorness], "a default for blocks")?;
        let (packing, is_row_major) = &mut self.globals.defaults[usize::from(is_storage)];
        (*packing, *is_row_major) = (layout.packing.or(*packing), layout.is_row_major.unwrap_or(*is_row_major));
        Ok(())
    }

    pub(super) fn block(&mut self, block: &Block) -> Outcome<()> {
        let (layout, space) = (self.layout_qualifiers(block.qualifiers.layout)?, self.space_of(block.qualifiers)?);
        if layout.has(Key::Reference) {
            self.reference(block, &layout)?;
            if block.instance.is_none() {
                return Ok(());
            }
        }
        let Some(fields) = block.members else { bail!(block.span, "only a buffer reference can be declared ahead") };
        if self.text(block.name).starts_with("gl_") {
            return self.redeclare_built_in_block(block, fields);
        }
        let operand = match space {
            Space::Uniform | Space::Storage => self.buffer_block(block, fields, space, &layout)?,
            Space::Input | Space::Output => self.varying_block(block, fields, &layout)?,
            Space::Workgroup => self.shared_block(block, fields, &layout)?,
            Space::Private => bail!(block.span, "a block needs a storage qualifier"),
            _ => {
                let members = self.members(fields, |_, _, ty| Ok((ty, Attributes::default())))?;
                let (ty, (name, instance)) = (self.instance_type(block, members, false)?, instance_of(block));
                self.shared_variable(space, block.qualifiers.keywords, &layout, ty, name, &instance)?
            }
        };
        self.decorate_by_intrinsics(block.qualifiers, operand)?;
        self.bind_block(block, fields, operand)
    }

    pub(super) fn bind_block(&mut self, block: &Block, fields: List<Field>, operand: Operand) -> Outcome<()> {
        if let Some(Declarator { name: Some(name), span, .. }) = block.instance {
            return self.bind(name, span, Symbol::Operand(operand));
        }
        for (field, position) in fields.of(&self.syntax.fields).iter().zip(0..) {
            self.bind(
                field.declarator.name.expect("members have names"),
                field.declarator.span,
                Symbol::Member(operand, position),
            )?;
        }
        Ok(())
    }

    /// Keeps the names of a block that has an error from causing more.
    pub(super) fn abandon_block(&mut self, block: &Block) {
        let fields = block.members.filter(|_| block.instance.is_none()).unwrap_or_default().of(&self.syntax.fields);
        let names =
            fields.iter().map(|field| field.declarator).chain(block.instance).filter_map(|declarator| declarator.name);
        for name in names.chain([block.name]) {
            if self.scopes.find(name).is_none() {
                self.scopes.declare(name, Symbol::Failed);
            }
        }
    }

    /// The struct of a block, in the arrays of its instance.
    pub(super) fn instance_type(&mut self, block: &Block, members: Vec<Member>, is_block: bool) -> Outcome<Type> {
        let ty = self.add_struct(Struct { name: block.name, members, is_block, span: block.span })?;
        self.with_sizes(ty, block.instance.and_then(|instance| instance.sizes))
    }

    /// The members of a block in a buffer, and its shape.
    pub(super) fn laid_out(
        &mut self,
        block: &Block,
        fields: List<Field>,
        layout: &LayoutQualifiers,
        usual: Packing,
    ) -> Outcome<(Vec<Member>, Shape)> {
        let keywords = block.qualifiers.keywords;
        let is_storage = !keywords.contains(Keywords::UNIFORM);
        let (default, is_row_major) = self.globals.defaults[usize::from(is_storage)];
        let packing = layout.packing.or(default.filter(|_| !layout.has(Key::PushConstant))).unwrap_or(usual);
        if packing == Packing::Std430 && usual == Packing::Std140 {
            self.need(Features::SCALAR_LAYOUT, block.span, "`std430` on a uniform block")?;
        }
        let (mut placements, count) = (Vec::new(), fields.range().len());
        let members = self.members(fields, |this, field, mut ty| {
            let (own, span) = (this.layout_qualifiers(field.qualifiers.layout)?, field.declarator.span);
            own.allow(&[Key::Offset, Key::Align, Key::Majorness], "a member of a buffer")?;
            let extra = field.qualifiers.keywords
                - (keywords & Keywords::STORAGE)
                - Keywords::PRECISION
                - Keywords::PRECISE
                - Keywords::HINT;
            if !(if is_storage { Keywords::MEMORY } else { Keywords::empty() }).contains(extra) {
                bail!(field.qualifiers.span, "a member of this block cannot have these qualifiers");
            }
            this.check_precision(field.qualifiers.keywords, ty, span)?;
            if this.contents(ty).contains(Contents::UNSIZED) {
                let element = this.builder.module.types.part(ty, 0).unwrap_or(ty);
                let is_last = placements.len() + 1 == count;
                if !is_last && this.profile.is_es || this.contents(element).contains(Contents::UNSIZED) {
                    bail!(span, "only the outer array of the last member can lack a size");
                }
                if !is_last {
                    let length = this.implicit_length(Sizing::Single);
                    ty = this.resized(ty, length);
                } else if !keywords.contains(Keywords::BUFFER) {
                    ty = this.sized_by_use(ty, span)?;
                }
            }
            let is_row_major = own.is_row_major.or(layout.is_row_major).unwrap_or(is_row_major);
            placements.push(Placement {
                ty,
                is_row_major,
                offset: own.get(Key::Offset),
                align: own.get(Key::Align).or(layout.get(Key::Align)),
                span,
            });
            Ok((ty, Attributes { qualifiers: qualifiers_of(extra), ..Attributes::default() }))
        })?;
        Ok((members, self.struct_shape(&placements, packing)?))
    }

    fn buffer_block(
        &mut self,
        block: &Block,
        fields: List<Field>,
        space: Space,
        layout: &LayoutQualifiers,
    ) -> Outcome<Operand> {
        use Key::{Align, Binding, Majorness, PushConstant, Set, ShaderRecord};
        let (keywords, (name, instance)) = (block.qualifiers.keywords, instance_of(block));
        let (space, usual, allowed): (_, _, &[_]) = match space {
            Space::Uniform if layout.has(PushConstant) => (Space::Immediate, Packing::Std430, &[PushConstant]),
            Space::Storage if layout.has(ShaderRecord) => {
                (Space::Raw(StorageClass::ShaderRecordBufferKHR), Packing::Std430, &[ShaderRecord])
            }
            Space::Uniform => (space, Packing::Std140, &[Set, Binding]),
            _ => (space, Packing::Std430, &[Set, Binding, Key::Reference, Key::ReferenceAlign]),
        };
        layout.allow(&[&[Key::Packing, Majorness, Align], allowed].concat(), "this block")?;
        let (members, shape) = self.laid_out(block, fields, layout, usual)?;
        let is_read_only = |member: &Member| {
            member.attributes.as_ref().is_some_and(|given| given.qualifiers.contains(ir::Qualifiers::READ_ONLY))
        };
        let access = if space != Space::Storage || members.iter().all(is_read_only) {
            Access::Read
        } else {
            access_of(keywords - Keywords::WRITE_ONLY)
        };
        let ty = self.instance_type(block, members, false).and_then(|ty| self.resource_array(ty, instance.span))?;
        let is_bound = matches!(space, Space::Uniform | Space::Storage);
        let pointee = match self.builder.kind(ty) {
            TypeKind::Array(element, length) if is_bound => {
                self.builder.module.types.intern(TypeKind::BufferArray(element, length))
            }
            TypeKind::Array(..) => bail!(instance.span, "this block cannot be an array"),
            _ => ty,
        };
        let module = &mut *self.builder.module;
        if let Some((_, other)) = (!is_bound)
            .then(|| module.globals.entries().find(|&(id, _)| module.pointer_of(id).space == space))
            .flatten()
        {
            return Err(Failure::new(block.span, "a stage has only one such block").note(other.span, "the other one"));
        }
        let pointer = module.types.pointer(Pointer { pointee, space, access, layout: shape.layout });
        let global = module.globals.push(Global::new(name, pointer, instance.span));
        let class = if space == Space::Uniform { ResourceClass::Uniform } else { ResourceClass::Storage };
        self.globals.resources.extend(is_bound.then_some((global, class, layout.get(Set), layout.get(Binding))));
        Ok(self.qualify_global(global, keywords))
    }

    fn varying_block(&mut self, block: &Block, fields: List<Field>, layout: &LayoutQualifiers) -> Outcome<Operand> {
        let (keywords, (name, instance)) = (block.qualifiers.keywords, instance_of(block));
        self.profile.require(Gate::since(150, 320), block.span, "a block of inputs or outputs")?;
        if (self.stage, keywords.contains(Keywords::IN)) == (Stage::Vertex, true)
            || (self.stage, keywords.contains(Keywords::OUT)) == (Stage::Fragment, true)
        {
            bail!(block.span, "this input or output cannot be a block");
        }
        let (mut next, mut capture) = (layout.get(Key::XfbOffset), None::<(u32, u32)>);
        let usual_buffer = self.shader.capture_buffer;
        self.shader.capture_buffer = layout.get(Key::XfbBuffer).unwrap_or(usual_buffer);
        let members = self.members(fields, |this, field, ty| {
            let (own, span, given) =
                (this.layout_qualifiers(field.qualifiers.layout)?, field.declarator.span, field.qualifiers.keywords);
            own.allow(
                &[Key::Location, Key::Component, Key::XfbBuffer, Key::XfbOffset, Key::XfbStride, Key::Stream],
                "a member of this block",
            )?;
            if given.intersects((Keywords::STORAGE - keywords) | Keywords::CONST) {
                bail!(field.qualifiers.span, "a member has the storage of its block");
            }
            this.check_varying(given | keywords, ty, span)?;
            let ty = if this.contents(ty).contains(Contents::UNSIZED) { this.sized_by_use(ty, span)? } else { ty };
            let mut attributes = Attributes {
                location: own.get(Key::Location),
                component: own.get(Key::Component),
                ..Attributes::default()
            };
            attributes.qualifiers = qualifiers_of(given | (keywords - Keywords::PATCH - Keywords::PER_VERTEX));
            if let Some((_, end)) = this.capture(&own, next, ty, &mut attributes, span)? {
                attributes.decorations.retain(|decoration| decoration.0 != ir::Decoration::Stream);
                capture = Some((this.shader.capture_buffer, end.max(capture.map_or(0, |known| known.1))));
                next = next.map(|_| end);
            }
            Ok((ty, attributes))
        });
        self.shader.capture_buffer = usual_buffer;
        let ty = self.instance_type(block, members?, true)?;
        let operand = self.varying(
            keywords - (Keywords::VARYING - Keywords::PATCH - Keywords::PER_VERTEX - Keywords::PER_PRIMITIVE),
            layout,
            ty,
            name,
            instance.span,
        )?;
        self.globals.varyings.last_mut().expect("it has just been added").capture = capture;
        Ok(operand)
    }

    /// Shared blocks all start at one address, so where there are several, each is a view of the same bytes.
    fn shared_block(&mut self, block: &Block, fields: List<Field>, layout: &LayoutQualifiers) -> Outcome<Operand> {
        self.need(Features::SHARED_BLOCKS, block.span, "a `shared` block")?;
        layout.allow(&[Key::Packing, Key::Majorness, Key::Align], "a `shared` block")?;
        let ((members, shape), (name, instance)) =
            (self.laid_out(block, fields, layout, Packing::Std430)?, instance_of(block));
        let ty = self.instance_type(block, members, false)?;
        let is_shared_block = |declaration: &&Declaration| matches!(declaration, Declaration::Block(other) if other.qualifiers.keywords.contains(Keywords::SHARED));
        if self.syntax.declarations.iter().filter(is_shared_block).count() == 1 {
            return self.shared_variable(
                Space::Workgroup,
                block.qualifiers.keywords,
                &LayoutQualifiers::default(),
                ty,
                name,
                &instance,
            );
        }
        if instance.sizes.is_some()
            || self.contents(ty).intersects(Contents::SPECIALIZED | Contents::UNSIZED)
            || shape.size > limits::VALUE_BYTES
        {
            bail!(block.span, "each of several `shared` blocks needs a fixed size, and cannot be an array");
        }
        let (memory, length) = self.globals.aliased.unwrap_or_else(|| {
            self.types.implicit.push(Implicit { used: 0, source: Sizing::Use });
            let length = self.types.implicit.len() - 1;
            let bytes =
                self.builder.module.types.intern(TypeKind::Bytes(Length::Deferred(Value::literal(length as u32))));
            (self.add_global(name, bytes, Space::Workgroup, block.span), length)
        });
        self.globals.aliased = Some((memory, length));
        self.types.implicit[length].used = self.types.implicit[length].used.max(shape.size.next_multiple_of(4));
        self.globals.views.insert(ty, shape.layout);
        Ok(Operand::place(memory.into(), ty, Marks::empty()))
    }

    /// `operand`, which for one of several shared blocks is only the memory that they alias.
    #[inline]
    pub(in crate::lower) fn viewed(&mut self, operand: Operand) -> Operand {
        match self.globals.aliased.filter(|&(memory, _)| self.root_of(operand) == Some(memory.into())) {
            Some((memory, _)) => {
                let pointer =
                    Pointer { layout: self.globals.views[&operand.ty], ..Pointer::plain(operand.ty, Space::Workgroup) };
                let (ty, start) = (self.builder.module.types.pointer(pointer), self.builder.u32(0));
                Operand::place(
                    self.builder.emit(Op::View, ty, &[memory.into(), start, Value::NONE]),
                    operand.ty,
                    operand.marks,
                )
            }
            None => operand,
        }
    }
}

/// The name of a block's variable, and its declarator.
pub(super) fn instance_of(block: &Block) -> (Name, Declarator) {
    let instance =
        block.instance.unwrap_or(Declarator { name: None, span: block.span, sizes: None, initializer: None });
    (instance.name.unwrap_or(block.name), instance)
}
