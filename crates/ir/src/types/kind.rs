//! What a type can be.

use polyshade_base::{Name, Span, handle};

use crate::{Attributes, Layout, RawId, Scalar, TexelFormat, Type, Value};

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// [`Type::VOID`].
    Void,
    /// [`Type::ERROR`].
    Error,
    /// A scalar.
    Scalar(Scalar),
    /// A vector and its size, from two to four.
    Vector(Scalar, u32),
    /// A matrix, which is indexed by column: its scalar, columns and rows.
    Matrix(Scalar, u32, u32),
    /// Memory for a scalar that only atomic operations touch. They also act on plain scalars.
    Atomic(Scalar),
    /// An array of elements. An array of textures or samplers takes one binding.
    Array(Type, Length),
    /// An array of whole buffers at one binding. A pointer to it has the layout of one buffer.
    BufferArray(Type, Length),
    /// So many untyped bytes, reached through [`Op::View`](crate::Op::View).
    Bytes(Length),
    /// A struct. Each declaration is a type of its own.
    Struct(StructId),
    /// A pointer.
    Pointer(Pointer),
    /// A texture.
    Image(Image),
    /// A texture that is bound together with its sampler.
    Combined(Image),
    /// A sampler.
    Sampler(SamplerKind),
    /// A scene for ray tracing.
    AccelerationStructure,
    /// The state of a ray query.
    RayQuery,
    /// A type that only SPIR-V has. Its template takes no value operands.
    Raw(RawId),
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    /// This many, at least one.
    Fixed(u32),
    /// As many as the bound resource holds.
    Runtime,
    /// As many as this deferred integer says.
    Deferred(Value),
}

/// Where memory lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Local variables.
    Function,
    /// Globals of which each invocation has its own.
    Private,
    /// Globals that a workgroup shares.
    Workgroup,
    /// Uniform buffers.
    Uniform,
    /// Storage buffers.
    Storage,
    /// Push constants.
    Immediate,
    /// Textures, samplers and acceleration structures.
    Handle,
    /// Inputs of a stage.
    Input,
    /// Outputs of a stage.
    Output,
    /// Buffer memory that is reached by its device address.
    Physical,
    /// A texel, for atomic operations.
    Texel,
    /// A space that only SPIR-V has, such as a ray's payload.
    Raw(spirv::StorageClass),
}

impl Space {
    /// Whether the host sees this memory, so that pointers into it have layouts.
    pub fn is_host_visible(self) -> bool {
        matches!(
            self,
            Self::Uniform
                | Self::Storage
                | Self::Immediate
                | Self::Physical
                | Self::Raw(spirv::StorageClass::ShaderRecordBufferKHR)
        )
    }
}

/// What a shader may do with memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Only read it.
    Read,
    /// Only write it.
    Write,
    /// Both.
    ReadWrite,
}

impl Access {
    /// Whether reading is allowed.
    pub fn can_read(self) -> bool {
        self != Self::Write
    }

    /// Whether writing is allowed.
    pub fn can_write(self) -> bool {
        self != Self::Read
    }
}

/// A pointer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    /// The type of what it points to.
    pub pointee: Type,
    /// Where that lies.
    pub space: Space,
    /// What may be done with it.
    pub access: Access,
    /// How that is laid out.
    pub layout: Layout,
}

impl Pointer {
    /// A writable pointer with no layout.
    pub fn plain(pointee: Type, space: Space) -> Self {
        Self { pointee, space, access: Access::ReadWrite, layout: Layout::NONE }
    }
}

/// A texture type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Image {
    /// Its shape.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub arrayed: bool,
    /// Whether it has several samples to a texel.
    pub multisampled: bool,
    /// The scalar that a shader reads from it.
    pub scalar: Scalar,
    /// How it is used.
    pub class: ImageClass,
}

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// A line.
    D1,
    /// A plane.
    D2,
    /// A volume.
    D3,
    /// Six faces.
    Cube,
    /// A plane that is sampled with texel coordinates.
    Rectangle,
    /// A texel buffer.
    Buffer,
    /// An input attachment, read at the fragment's own position with no coordinate.
    Subpass,
}

impl Dimension {
    /// The components of a sampling coordinate, without the layer.
    pub fn coordinates(self) -> u32 {
        match self {
            Self::D1 | Self::Buffer => 1,
            Self::D2 | Self::Rectangle | Self::Subpass => 2,
            Self::D3 | Self::Cube => 3,
        }
    }

    /// The components of the size, without the layers.
    pub fn extents(self) -> u32 {
        if self == Self::Cube { 2 } else { self.coordinates() }
    }
}

/// How a texture is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ImageClass {
    /// Sampled or fetched. HLSL and SPIR-V also compare with such a texture.
    Sampled,
    /// Declared to hold depth: a read gives one float.
    Depth,
    /// A video frame. Every target but WGSL binds it as one RGBA plane.
    External,
    /// Read and written texel by texel.
    Storage(TexelFormat, Access),
}

/// What a sampler is declared to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SamplerKind {
    /// Filter texels. SPIR-V also compares with such a sampler.
    Filtering,
    /// Compare depths.
    Comparison,
}

handle! {
    /// A [`Struct`].
    pub struct StructId
}

/// A struct declaration.
#[derive(Clone, Debug)]
pub struct Struct {
    /// Its name, which need not be unique.
    pub name: Name,
    /// Its members.
    pub members: Vec<Member>,
    /// Whether it is an interface block of a stage's inputs or outputs.
    pub is_block: bool,
    /// Where it is declared.
    pub span: Span,
}

/// A member of a [`Struct`].
#[derive(Clone, Debug)]
pub struct Member {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub ty: Type,
    /// Its attributes in an interface block or a buffer.
    pub attributes: Option<Box<Attributes>>,
}

impl Member {
    /// A member with no attributes.
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, attributes: None }
    }
}
