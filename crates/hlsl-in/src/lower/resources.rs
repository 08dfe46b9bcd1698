//! Declared resources. One gets its variable when code first needs it, and its binding at the end.

use polyshade_base::{Arena, Handle, HashMap, Name, Names, Span, handle};
use polyshade_cfamily::ast::DeclId;
use polyshade_cfamily::lower::Fold;
use polyshade_cfamily::{Outcome, bail, fail};
use polyshade_ir::{
    Access, Dimension, Flags, Global, GlobalId, Image, ImageClass, Layout, LayoutKind, Length, Member, MemberLayout,
    Op, Pointer, Qualifiers, SamplerKind, Scalar, Space, Struct, TexelFormat, Type, TypeKind, Value,
};

use super::bindings::Request;
use super::layout::Rules;
use super::{Lowerer, Operand, Repr};
use crate::syntax::{Attr, Modifiers};
use crate::types::{Base, Buffer, Instance, Kind, Object, Texture, Ty, Usage};

handle! {
    /// A [`Resource`].
    pub struct ResourceId
}

/// The declaration that a resource is, or is part of.
#[derive(Clone, Copy)]
pub struct Origin {
    pub decl: DeclId,
    /// The `cbuffer` that it is declared in.
    pub block: Option<DeclId>,
    pub is_part: bool,
}

/// Something that takes a binding.
pub struct Resource {
    pub name: Name,
    pub span: Span,
    /// Where it stands among the declarations.
    pub position: u32,
    /// One resource or arrays of them; `void` for a block.
    pub ty: Ty,
    pub decl: Option<DeclId>,
    pub request: Request,
    pub variable: Option<GlobalId>,
    pub counter: Option<GlobalId>,
}

pub struct Resources {
    pub all: Arena<ResourceId, Resource>,
    /// The view of a descriptor heap for each type that is taken from it.
    heaps: HashMap<(Ty, bool), ResourceId>,
    /// Whether the source uses counters at all. If not, a structured buffer need not carry one.
    has_counters: bool,
    counter_type: Option<Pointer>,
    pub non_uniform_calls: u32,
    /// How many indices the current expression is inside.
    pub open_indices: u32,
    /// Whether a non-uniform index is kept or passed on before it is used.
    pub non_uniform_escapes: bool,
}

impl Resources {
    pub fn new(names: &Names) -> Self {
        let has_counters = ["IncrementCounter", "DecrementCounter"].iter().any(|name| names.find(name).is_some());
        Self {
            all: Arena::default(),
            heaps: HashMap::default(),
            has_counters,
            counter_type: None,
            non_uniform_calls: 0,
            open_indices: 0,
            non_uniform_escapes: false,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn declare_resource(&mut self, origin: Origin, name: Name, ty: Ty) -> Outcome<ResourceId> {
        let request = self.binding_request(origin)?;
        let resource = Resource {
            name,
            span: self.syntax[origin.decl].span,
            position: self.context.position,
            ty,
            decl: Some(origin.decl),
            request,
            variable: None,
            counter: None,
        };
        Ok(self.resources.all.push(resource))
    }

    /// A descriptor of a heap as a resource of `ty`.
    pub(super) fn heap_resource(&mut self, descriptor: Operand, ty: Ty) -> Outcome<Operand> {
        let has_samplers = matches!(self.types.kind(descriptor.ty), Kind::Heap { has_samplers: true, .. });
        let resource = match self.resources.heaps.get(&(ty, has_samplers)) {
            Some(&resource) => resource,
            None => {
                let name = self.intern(if has_samplers { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" });
                let (array, request) = (self.types.intern(Kind::Array(ty, 0)), Request::Heap { has_samplers });
                self.resources.all.push(Resource {
                    name,
                    span: self.builder.span,
                    position: u32::MAX,
                    ty: array,
                    decl: None,
                    request,
                    variable: None,
                    counter: None,
                })
            }
        };
        self.resources.heaps.insert((ty, has_samplers), resource);
        Ok(Operand::new(ty, Repr::Bound(resource, self.load(descriptor)?)))
    }

    /// The position in a flattened array of resources of the `element` at `index` from `first`.
    pub(super) fn resource_index(&mut self, first: Value, index: Value, element: Ty) -> Value {
        let mut index = self.convert_scalar(index, Scalar::U32);
        if let count @ 2.. = self.types.innermost(element).1 {
            let count = self.builder.u32(count);
            index = self.builder.folded(Op::Mul, Type::U32, &[index, count]);
        }
        first.present().map_or(index, |first| self.builder.folded(Op::Add, Type::U32, &[first, index]))
    }

    fn instance_of(&self, ty: Ty) -> Instance {
        self.types.object(self.types.innermost(ty).0).expect("the type is a resource")
    }

    pub(super) fn has_counter(&self, instance: Instance) -> bool {
        match instance.object {
            Object::Buffer(Buffer::Structured(usage)) => usage != Usage::Read && self.resources.has_counters,
            object => matches!(object, Object::Buffer(Buffer::Append | Buffer::Consume)),
        }
    }

    /// The type of a resource as a value: a pointer, or for a buffer with a counter, a struct of two.
    pub(super) fn resource_value_type(&mut self, instance: Instance) -> Outcome<Type> {
        let format = self.shared_format(instance)?;
        let pointer = self.resource_pointer_type(instance, format)?;
        let pointer = self.builder.module.types.pointer(pointer);
        if !self.has_counter(instance) {
            return Ok(pointer);
        }
        let counter = self.counter_type();
        let members = [("buffer", pointer), ("counter", self.builder.module.types.pointer(counter))];
        let members = members.map(|(name, ty)| Member::new(self.intern(name), ty)).into();
        let name = self.intern("CountedBuffer");
        Ok(self.builder.module.types.add_struct(Struct { name, members, is_block: false, span: self.builder.span }))
    }

    /// The format that the declared textures of a type state, if they agree, so that a variable can hold them.
    fn shared_format(&self, instance: Instance) -> Outcome<Option<TexelFormat>> {
        let declared =
            self.resources.all.iter().filter(|it| self.types.object(self.types.innermost(it.ty).0) == Some(instance));
        let mut formats = declared
            .filter_map(|it| it.decl)
            .map(|decl| self.syntax.attribute(decl, Attr::ImageFormat).map(|it| self.stated_format(it)).transpose());
        let first = formats.next().transpose()?.flatten();
        Ok(first.filter(|_| formats.all(|format| format.is_ok_and(|format| format == first))))
    }

    fn counter_type(&mut self) -> Pointer {
        self.resources.counter_type.unwrap_or_else(|| {
            let (name, members) = (self.intern("Counter"), vec![Member::new(self.intern("counter"), Type::I32)]);
            let pointee =
                self.builder.module.types.add_struct(Struct { name, members, is_block: false, span: Span::NONE });
            let layout =
                LayoutKind::Struct { size: 4, members: [MemberLayout { offset: 0, layout: Layout::NONE }].into() };
            let pointer = Pointer {
                layout: self.builder.module.layouts.intern(layout),
                ..Pointer::plain(pointee, Space::Storage)
            };
            *self.resources.counter_type.insert(pointer)
        })
    }

    fn resource_pointer_type(&mut self, instance: Instance, format: Option<TexelFormat>) -> Outcome<Pointer> {
        let kind = match instance.object {
            Object::Buffer(buffer) => return self.buffer_pointer_type(buffer, instance),
            Object::Texture(texture) => TypeKind::Image(self.image(texture, instance.element, format)),
            Object::Sampler { compares } => {
                TypeKind::Sampler(if compares { SamplerKind::Comparison } else { SamplerKind::Filtering })
            }
            _ => TypeKind::AccelerationStructure,
        };
        Ok(Pointer { access: Access::Read, ..Pointer::plain(self.builder.module.types.intern(kind), Space::Handle) })
    }

    fn buffer_pointer_type(&mut self, buffer: Buffer, instance: Instance) -> Outcome<Pointer> {
        let element = if instance.element == Ty::VOID { Ty::UINT } else { instance.element };
        let (access, pointee) =
            (if buffer.usage() == Usage::Read { Access::Read } else { Access::ReadWrite }, self.lowered(element)?);
        if let Buffer::Constant | Buffer::Texture = buffer {
            let space = if buffer == Buffer::Constant { Space::Uniform } else { Space::Storage };
            return Ok(Pointer {
                pointee,
                space,
                access,
                layout: self.shape(element, self.rules_of_constants(space), false)?.layout,
            });
        }
        let rules = Rules::storage(self.options.layout);
        let element = self.shape(element, rules, instance.is_row_major)?;
        let pointee = self.builder.module.types.intern(TypeKind::Array(pointee, Length::Runtime));
        Ok(Pointer { pointee, space: Space::Storage, access, layout: self.array_shape(element, 0, rules)?.layout })
    }

    /// The scalar and the number of the channels that a texel of `element` takes.
    pub(super) fn channels(&self, element: Ty) -> Ty {
        let first = self.types.record(element).and_then(|record| self.types.records[record].fields.first());
        let base = match first.map_or(element, |field| field.ty).base() {
            Base::Bool => Base::Uint,
            Base::Double => Base::Float,
            base => base,
        };
        Ty::with_size(base, self.types.leaves(element).max(1))
    }

    fn image(&self, texture: Texture, element: Ty, format: Option<TexelFormat>) -> Image {
        let channels = self.channels(element);
        let class = match texture.usage {
            Usage::Read => ImageClass::Sampled,
            _ => ImageClass::Storage(format.unwrap_or_else(|| natural_format(channels)), Access::ReadWrite),
        };
        Image {
            dimension: texture.dimension,
            arrayed: texture.is_arrayed,
            multisampled: texture.is_multisampled,
            scalar: channels.base().scalar(),
            class,
        }
    }

    /// A variable for `one`, or if `ty` is an array, for so many.
    fn resource_variable(&mut self, name: Name, ty: Ty, one: Pointer, span: Span) -> Global {
        let length = Self::length(self.types.innermost(ty).1);
        let pointee = match (self.types.array(ty), one.space) {
            (None, _) => one.pointee,
            (Some(_), Space::Handle) => self.builder.module.types.intern(TypeKind::Array(one.pointee, length)),
            (Some(_), _) => self.builder.module.types.intern(TypeKind::BufferArray(one.pointee, length)),
        };
        Global::new(name, self.builder.module.types.pointer(Pointer { pointee, ..one }), span)
    }

    fn variable_of(&mut self, id: ResourceId) -> Outcome<GlobalId> {
        let Resource { name, span, ty, decl, variable, .. } = self.resources.all[id];
        if let Some(variable) = variable {
            return Ok(variable);
        }
        let instance = self.instance_of(ty);
        let attribute = |attr| decl.and_then(|decl| self.syntax.attribute(decl, attr));
        let (format, attachment) = (attribute(Attr::ImageFormat), attribute(Attr::InputAttachmentIndex));
        let format = format.map(|attribute| self.stated_format(attribute)).transpose()?;
        let one = self.resource_pointer_type(instance, format)?;
        let mut global = self.resource_variable(name, ty, one, span);
        let usage = match instance.object {
            Object::Texture(Texture { dimension: Dimension::Subpass, .. }) => {
                let Some(attachment) = attachment else {
                    return fail(span, "a subpass input needs `vk::input_attachment_index`");
                };
                global.attributes.input_attachment =
                    Some(self.within(super::ScopeId::global(), u32::MAX, |this| this.attribute_number(attachment, 0))?);
                Usage::Read
            }
            Object::Texture(texture) => texture.usage,
            Object::Buffer(buffer) => buffer.usage(),
            _ => Usage::Read,
        };
        // All descriptors of one type share a variable, so they are coherent if any may have to be.
        let is_coherent = match decl {
            Some(decl) => self.syntax[decl].modifiers.contains(Modifiers::COHERENT),
            None => self.builder.module.names.find("globallycoherent").is_some(),
        };
        global.attributes.qualifiers.set(Qualifiers::COHERENT, is_coherent && usage != Usage::Read);
        global.attributes.qualifiers.set(Qualifiers::RASTERIZER_ORDERED, usage == Usage::Ordered);
        global.attributes.decorations = decl.map_or(Ok(Vec::new()), |decl| self.decorations(decl))?;
        let variable = self.builder.module.globals.push(global);
        Ok(*self.resources.all[id].variable.insert(variable))
    }

    fn counter_of(&mut self, id: ResourceId) -> Outcome<GlobalId> {
        let Resource { name, span, ty, counter, .. } = self.resources.all[id];
        if let Some(counter) = counter {
            return Ok(counter);
        }
        let (name, one) = (self.intern(&format!("{}_counter", self.text(name))), self.counter_type());
        let mut global = self.resource_variable(name, ty, one, span);
        global.attributes.counter_of = Some(self.variable_of(id)?);
        let counter = self.builder.module.globals.push(global);
        Ok(*self.resources.all[id].counter.insert(counter))
    }

    fn stated_format(&self, attribute: &crate::syntax::Attribute) -> Outcome<TexelFormat> {
        let text = self.text(self.attribute_text(attribute, 0)?);
        let spelling = |format: &TexelFormat| format!("{:?}", format.to_spirv()).to_lowercase();
        let wanted = if text == "r11g11b10f" { "r11fg11fb10f" } else { text };
        match TexelFormat::ALL.iter().find(|format| spelling(format) == wanted) {
            Some(&format) => Ok(format),
            None => bail!(attribute.span, "`{text}` is not an image format"),
        }
    }

    fn element_pointer(&mut self, variable: GlobalId, index: Value) -> Value {
        index.present().map_or(variable.into(), |index| self.builder.access(variable.into(), &[index]))
    }

    /// A declared resource, or an array of them, as a value.
    pub(super) fn resource_value(&mut self, ty: Ty, resource: ResourceId, first: Value) -> Outcome<Value> {
        if let Some((element, length)) = self.types.array(ty) {
            self.variable_type(ty, self.builder.span)?;
            let part = |index| {
                let index = self.builder.u32(index);
                let index = self.resource_index(first, index, element);
                self.resource_value(element, resource, index)
            };
            let parts: Vec<_> = (0..length).map(part).collect::<Outcome<_>>()?;
            return self.compose(ty, &parts);
        }
        let operand = Operand::new(ty, Repr::Bound(resource, first));
        let pointer = self.resource_pointer(operand)?;
        if !self.has_counter(self.instance_of(ty)) {
            return Ok(pointer);
        }
        let counter = self.counter_pointer(operand)?;
        self.compose(ty, &[pointer, counter])
    }

    /// The pointer to the texture, sampler or buffer that `operand` is.
    pub(super) fn resource_pointer(&mut self, operand: Operand) -> Outcome<Value> {
        if let Repr::Bound(resource, index) = operand.repr {
            let variable = self.variable_of(resource)?;
            return Ok(self.element_pointer(variable, index));
        }
        let value = self.load(operand)?;
        Ok(if self.has_counter(self.instance_of(operand.ty)) { self.builder.part(value, 0) } else { value })
    }

    /// The pointer to the block that holds the counter of a buffer.
    pub(super) fn counter_pointer(&mut self, operand: Operand) -> Outcome<Value> {
        if let Repr::Bound(resource, index) = operand.repr {
            let counter = self.counter_of(resource)?;
            return Ok(self.element_pointer(counter, index));
        }
        self.load(operand).map(|value| self.builder.part(value, 1))
    }

    /// The texture, sampler or acceleration structure that `operand` is, as the IR's operations take it.
    pub(super) fn handle(&mut self, operand: Operand) -> Outcome<Value> {
        self.resource_pointer(operand).map(|pointer| self.builder.load(pointer))
    }

    /// The struct in a constant buffer.
    pub(super) fn buffer_contents(&mut self, buffer: Operand) -> Outcome<Operand> {
        Ok(Operand::place(self.instance_of(buffer.ty).element, self.resource_pointer(buffer)?))
    }

    pub(super) fn buffer_element(&mut self, buffer: Operand, index: Value) -> Outcome<Operand> {
        let pointer = self.resource_pointer(buffer)?;
        Ok(Operand::place(self.instance_of(buffer.ty).element, self.builder.access(pointer, &[index])))
    }

    /// Once a non-uniform index has gone through a variable or a call, any index into resources may be it.
    pub(super) fn mark_non_uniform(&mut self) {
        if self.resources.non_uniform_calls == 0 {
            return;
        }
        let module = &mut *self.builder.module;
        let mut is_array = vec![false; module.globals.len()];
        for resource in self.resources.all.iter().filter(|resource| self.types.array(resource.ty).is_some()) {
            resource.variable.iter().chain(&resource.counter).for_each(|global| is_array[global.index()] = true);
        }
        let escapes = self.resources.non_uniform_escapes;
        for code in module.functions.iter_mut().map(|function| &mut function.code) {
            for index in 0..code.len() {
                if let (Op::Access, &[base, position]) = (code[index].op, code.operands_at(index))
                    && base.as_global().is_some_and(|global| is_array[global.index()])
                    && let Some((definition, _)) = code.definition(position)
                    // The index of a resource that was passed, returned or kept has lost its flag.
                    && (escapes || matches!(definition.op, Op::Parameter | Op::Call | Op::Select) || definition.flags.contains(Flags::NON_UNIFORM))
                {
                    code[index].flags |= Flags::NON_UNIFORM;
                }
            }
        }
    }
}

/// The format that DXC gives a storage texture of such texels.
fn natural_format(channels: Ty) -> TexelFormat {
    use TexelFormat::*;
    let formats = match channels.base() {
        Base::Int => [R32Sint, Rg32Sint, Rgba32Sint],
        Base::Uint => [R32Uint, Rg32Uint, Rgba32Uint],
        Base::Int16 | Base::Min12Int | Base::Min16Int => [R16Sint, Rg16Sint, Rgba16Sint],
        Base::Uint16 | Base::Min16Uint => [R16Uint, Rg16Uint, Rgba16Uint],
        Base::Int64 => [R64Sint, Unknown, Unknown],
        Base::Uint64 => [R64Uint, Unknown, Unknown],
        Base::Float16 | Base::Min10Float | Base::Min16Float => [R16Float, Rg16Float, Rgba16Float],
        _ => [R32Float, Rg32Float, Rgba32Float],
    };
    [formats[0], formats[1], Unknown, formats[2]][channels.lanes() as usize - 1]
}
