//! The globals that the host fills: constant buffers, loose globals, resources, and structs that mix those.

use polyshade_base::{Arena, Name, handle};
use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::spirv::StorageClass;
use polyshade_ir::{Access, Global, Pointer, Space, Struct, Value};

use super::layout::Rules;
use super::resources::{Origin, ResourceId};
use super::{Lowerer, Meaning, Operand, Repr};
use crate::syntax::{Attr, DeclKind, Modifiers};
use crate::types::{Buffer, Field, Instance, Kind, Object, Traits, Ty};

/// The resources and other parts that one global struct may be split into.
const BUNDLED: u32 = 1 << 12;

handle! {
    /// A [`Block`].
    pub struct BlockId
}

/// A `cbuffer` or a `tbuffer`, or the loose globals.
pub struct Block {
    decl: Option<DeclId>,
    fields: Vec<Field>,
    /// Its binding, unless it holds push constants or a shader record.
    resource: Option<ResourceId>,
    variable: Value,
}

#[derive(Default)]
pub struct Uniforms {
    blocks: Arena<BlockId, Block>,
    loose: Option<BlockId>,
    pub bundles: Vec<Vec<Meaning>>,
    has_push_constants: bool,
}

impl Lowerer<'_> {
    /// Declares a global that is not `static`, which is in the `cbuffer` that `block` is.
    pub(super) fn declare_uniform(&mut self, id: DeclId, block: Option<DeclId>) -> Outcome<Meaning> {
        let (ty, modifiers) = self.declared_type(id)?;
        let (decl, value) = (&self.syntax[id], self.syntax.variable(id).1);
        self.builder.span = decl.span;
        if modifiers.intersects(Modifiers::IN | Modifiers::OUT) && self.context.function.is_none() {
            return fail(decl.span, "only a parameter can be `in` or `out`");
        }
        if let Some(space) = self.unbound_space(id)? {
            return self.unbound_buffer(id, ty, space);
        }
        if self.types.object(ty).is_some_and(|instance| instance.object == Object::String) {
            return value.map_or(Ok(Meaning::Error), |value| self.expr(value).map(Meaning::Value));
        }
        if self.types.traits(ty).contains(Traits::RESOURCE) {
            return self.bundle(Origin { decl: id, block, is_part: false }, decl.name, ty);
        }
        if block.is_none() && self.syntax.attribute(id, Attr::Binding).is_some() {
            return fail(
                decl.span,
                "a loose global shares one buffer with the others, so it cannot have a binding of its own",
            );
        }
        let ty = match value {
            Some(value) => {
                self.warn(
                    self.ast.span(value),
                    "the host fills a global that is not `static`, so this initializer is ignored",
                );
                if self.types.innermost(ty).1 == 0 {
                    self.unevaluated(|this| this.initializer(ty, value))?.ty
                } else {
                    ty
                }
            }
            None => ty,
        };
        if self.types.innermost(ty).1 == 0 {
            return fail(decl.span, "an array in a constant buffer needs a length");
        }
        self.add_to_block(block, Field { name: decl.name, ty, member: 0, bits: None, decl: Some(id), modifiers })
    }

    fn add_to_block(&mut self, decl: Option<DeclId>, field: Field) -> Outcome<Meaning> {
        let last = self.uniforms.blocks.handles().next_back().filter(|&last| self.uniforms.blocks[last].decl == decl);
        let open = if decl.is_some() { last } else { self.uniforms.loose };
        let id = match open.filter(|&open| !self.uniforms.blocks[open].variable.is_some()) {
            Some(id) => id,
            None => {
                let is_bound = decl.map_or(Ok(None), |decl| self.unbound_space(decl))?.is_none();
                let resource = is_bound.then(|| self.add_block_binding(decl)).transpose()?;
                self.uniforms.blocks.push(Block { decl, fields: Vec::new(), resource, variable: Value::NONE })
            }
        };
        if decl.is_none() {
            self.uniforms.loose = Some(id);
        }
        let fields = &mut self.uniforms.blocks[id].fields;
        let member = fields.len() as u32;
        if fields.len() >= polyshade_base::limits::STRUCT_MEMBERS {
            bail!(
                self.builder.span,
                "a constant buffer has at most {} members",
                polyshade_base::limits::STRUCT_MEMBERS
            );
        }
        fields.push(Field { member, ..field });
        Ok(Meaning::Uniform(field.ty, id, member))
    }

    /// Splits a global that holds resources into those and its other parts.
    fn bundle(&mut self, origin: Origin, name: Name, ty: Ty) -> Outcome<Meaning> {
        if self.types.is_resource(self.types.innermost(ty).0) {
            return Ok(Meaning::Value(Operand::new(
                ty,
                Repr::Bound(self.declare_resource(origin, name, ty)?, Value::NONE),
            )));
        }
        let record = self.types.record(self.types.innermost(ty).0);
        let leaves =
            record.map_or(0, |record| self.types.innermost(ty).1.saturating_mul(self.types.records[record].members));
        if !(1..=BUNDLED).contains(&leaves) {
            bail!(
                self.builder.span,
                "a global struct or array of structs that holds resources has from 1 to {BUNDLED} members"
            );
        }
        let fields = match (self.types.array(ty), record) {
            (Some((ty, length)), _) => {
                let field = Field { name, ty, member: 0, bits: None, decl: None, modifiers: Modifiers::empty() };
                (0..length).map(|index| (index.to_string(), field)).collect()
            }
            (None, record) => Vec::from_iter(
                record
                    .iter()
                    .flat_map(|&it| &self.types.records[it].fields)
                    .map(|it| (self.text(it.name).to_owned(), *it)),
            ),
        };
        let mut parts = Vec::new();
        for (suffix, field) in fields {
            let name = self.intern(&format!("{}_{suffix}", self.text(name)));
            parts.push(match field.bits {
                Some(_) => return fail(self.builder.span, "a global struct cannot have both resources and bit fields"),
                None if self.types.traits(field.ty).contains(Traits::RESOURCE) => {
                    self.bundle(Origin { is_part: true, ..origin }, name, field.ty)?
                }
                None => self.add_to_block(origin.block, Field { name, decl: None, ..field })?,
            });
        }
        self.uniforms.bundles.push(parts);
        Ok(Meaning::Value(Operand::new(ty, Repr::Bundle(self.uniforms.bundles.len() as u32 - 1))))
    }

    /// The space of push constants or of a shader record, if an attribute puts `id` there.
    fn unbound_space(&mut self, id: DeclId) -> Outcome<Option<Space>> {
        let has = |attr| self.syntax.attribute(id, attr).is_some();
        let space = match () {
            () if self.syntax[id].attributes.is_empty() => return Ok(None),
            () if has(Attr::PushConstant) => Space::Immediate,
            () if has(Attr::ShaderRecord) || has(Attr::ShaderRecordNv) => {
                Space::Raw(StorageClass::ShaderRecordBufferKHR)
            }
            () => {
                return self
                    .syntax
                    .attribute(id, Attr::StorageClass)
                    .map(|attribute| self.storage_class(attribute))
                    .transpose();
            }
        };
        if has(Attr::Binding) {
            return fail(self.syntax[id].span, "push constants and shader records have no binding");
        }
        Ok(Some(space))
    }

    fn unbound_buffer(&mut self, id: DeclId, ty: Ty, space: Space) -> Outcome<Meaning> {
        let decl = &self.syntax[id];
        let ty = match self.types.object(ty) {
            Some(Instance { object: Object::Buffer(Buffer::Constant), element, .. }) => element,
            _ => ty,
        };
        let mut pointer = Pointer::plain(self.lowered(ty)?, space);
        if space.is_host_visible() {
            if self.types.record(ty).is_none() {
                bail!(decl.span, "push constants and shader records are structs, not `{}`", self.show(ty));
            }
            if space == Space::Immediate && std::mem::replace(&mut self.uniforms.has_push_constants, true) {
                return fail(decl.span, "a shader has only one block of push constants");
            }
            (pointer.access, pointer.layout) =
                (Access::Read, self.shape(ty, Rules::storage(self.options.layout), false)?.layout);
        }
        let mut global = Global::new(decl.name, self.builder.module.types.pointer(pointer), decl.span);
        global.attributes.decorations = self.decorations(id)?;
        Ok(Meaning::Value(Operand::place(ty, self.builder.module.globals.push(global).into())))
    }

    #[inline]
    pub(super) fn uniform_member(&mut self, ty: Ty, block: BlockId, member: u32) -> Outcome<Operand> {
        if !self.uniforms.blocks[block].variable.is_some() {
            self.uniforms.blocks[block].variable = self.block_variable(block)?;
        }
        let Block { variable, ref fields, .. } = self.uniforms.blocks[block];
        let stored = Operand::place(fields[member as usize].ty, self.builder.access_at(variable, member));
        match stored.ty {
            same if same == ty => Ok(stored),
            matrix if matrix.has_rows() => self.load(stored).map(|value| self.transpose(matrix, value)),
            _ => self.convert(stored, ty, true, self.builder.span),
        }
    }

    /// The type as which a member of a block lies in memory, where no layout of its own type can say that: a
    /// column-major matrix of integers is its transpose, and scalars that each start a register are an array.
    fn stored_type(&mut self, ty: Ty, is_row_major: bool, rules: Rules) -> Ty {
        match self.types.array(ty) {
            Some((element, length)) if !self.types.innermost(ty).0.has_rows() => {
                let element = self.stored_type(element, is_row_major, rules);
                self.types.intern(Kind::Array(element, length))
            }
            _ if rules.scatters(ty, is_row_major) => self.types.intern(Kind::Array(ty.component(), ty.lanes())),
            _ if ty.has_rows() && !ty.base().is_float() && !is_row_major => {
                Ty::matrix(ty.base(), ty.columns(), ty.rows())
            }
            _ => ty,
        }
    }

    fn block_variable(&mut self, block: BlockId) -> Outcome<Value> {
        let Block { decl, resource, ref fields, .. } = self.uniforms.blocks[block];
        let (mut fields, span) = (fields.clone(), decl.map_or(self.builder.span, |decl| self.syntax[decl].span));
        let name = decl.map(|decl| self.syntax[decl].name).unwrap_or_else(|| self.intern("$Globals"));
        let space = match decl.map_or(Ok(None), |decl| self.unbound_space(decl))? {
            Some(space) => space,
            None if decl
                .is_some_and(|decl| matches!(self.syntax[decl].kind, DeclKind::Block { is_texture: true, .. })) =>
            {
                Space::Storage
            }
            None => Space::Uniform,
        };
        let rules = self.rules_of_constants(space);
        for field in &mut fields {
            field.ty = self.stored_type(field.ty, field.modifiers.is_row_major(), rules);
        }
        let layout = self.struct_shape(&fields, rules)?.layout;
        let members = fields.iter().map(|&field| self.member(field)).collect::<Outcome<_>>()?;
        let pointee = self.builder.module.types.add_struct(Struct { name, members, is_block: false, span });
        let pointer = self.builder.module.types.pointer(Pointer { pointee, space, access: Access::Read, layout });
        let global = self.builder.module.globals.push(Global::new(name, pointer, span));
        self.uniforms.blocks[block].fields = fields;
        if let Some(resource) = resource {
            self.resources.all[resource].variable = Some(global);
        }
        Ok(global.into())
    }

    /// The rules for a block of constants in `space`. Direct3D lays out a `tbuffer` as it does a `cbuffer`.
    pub(super) fn rules_of_constants(&self, space: Space) -> Rules {
        let is_direct3d = self.options.layout == crate::BufferLayout::Direct3D && space == Space::Storage;
        if space == Space::Uniform || is_direct3d {
            Rules::constant(self.options.layout)
        } else {
            Rules::storage(self.options.layout)
        }
    }
}
