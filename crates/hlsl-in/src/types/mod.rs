//! HLSL's types, which say more than the IR's: literals, minimum precision, matrices of integers, enums, bit fields.

mod numeric;
mod object;

use polyshade_base::{Arena, HashMap, Name, Names, handle};
use polyshade_ir::{RawId, Type};

pub use self::numeric::{Base, Ty};
pub use self::object::{Buffer, Object, Texture, Topology, Usage};
use crate::lower::{EntityId, ScopeId};
use crate::syntax::Modifiers;
use polyshade_cfamily::ast::DeclId;

handle! {
    /// A [`Record`].
    pub struct RecordId
}

/// What a [`Ty`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Numeric,
    /// An array, whose length is zero if it is not given.
    Array(Ty, u32),
    Struct(RecordId),
    /// An enum: its name, the scope of its enumerators, and the integer that holds it.
    Enum(Name, ScopeId, Base),
    Object(Instance),
    /// A type of inline SPIR-V, with its size and alignment.
    Spirv(RawId, u32, u32),
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`, or an element of one, which becomes any resource.
    Heap {
        is_element: bool,
        has_samplers: bool,
    },
}

/// A built-in type with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub object: Object,
    /// The type argument, or `void`.
    pub element: Ty,
    /// The size of a patch, the alignment of a pointer, or the value of a constant.
    pub number: u32,
    /// Whether the matrices that are a buffer's elements are row-major.
    pub is_row_major: bool,
}

impl From<Object> for Instance {
    fn from(object: Object) -> Self {
        Self { object, element: Ty::VOID, number: 0, is_row_major: false }
    }
}

/// An argument of a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    Type(Ty),
    Integer(i64),
}

/// A struct, or an instance of a struct template.
#[derive(Debug)]
pub struct Record {
    pub name: Name,
    /// Its declaration, or its template's.
    pub entity: EntityId,
    pub arguments: Box<[Argument]>,
    /// The scope of its members, once they are declared.
    pub scope: Option<ScopeId>,
    /// Its bases and then its fields, once it is complete.
    pub fields: Vec<Field>,
    pub is_complete: bool,
    pub is_completing: bool,
    pub traits: Traits,
    /// How many scalars and resources it holds, saturating.
    pub leaves: u32,
    /// How many fields it has, with those of the structs in it.
    pub members: u32,
    /// How many levels of structs and arrays it has.
    pub depth: u32,
}

/// A base or a field of a [`Record`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Ty,
    /// The member of the IR's struct that holds it. Neighbouring bit fields share one.
    pub member: u32,
    /// The offset and width of a bit field.
    pub bits: Option<(u8, u8)>,
    /// Its declaration, unless it is a base.
    pub decl: Option<DeclId>,
    pub modifiers: Modifiers,
}

bitflags::bitflags! {
    /// What a type is or holds.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// Textures, samplers or buffers.
        const RESOURCE = 1;
        const ARRAY = 1 << 1;
        /// Methods, which may change the struct.
        const METHODS = 1 << 2;
        const RAY_QUERY = 1 << 3;
        /// Anything other than resources.
        const DATA = 1 << 4;
    }
}

/// The types of one compilation.
#[derive(Debug)]
pub struct Types {
    entries: Vec<(Kind, Option<Type>)>,
    index: HashMap<Kind, Ty>,
    pub records: Arena<RecordId, Record>,
}

impl Types {
    pub fn new() -> Self {
        let mut entries = Vec::with_capacity(32);
        entries.push((Kind::Object(Object::Void.into()), Some(Type::VOID)));
        Self { entries, index: HashMap::with_capacity(28), records: Arena::default() }
    }

    #[inline]
    pub fn kind(&self, ty: Ty) -> Kind {
        self.entries.get(ty.table_index()).map_or(Kind::Numeric, |entry| entry.0)
    }

    pub fn intern(&mut self, kind: Kind) -> Ty {
        *self.index.entry(kind).or_insert_with(|| {
            self.entries.push((kind, None));
            Ty::declared(self.entries.len() - 1)
        })
    }

    /// The IR's type for a type that is not numeric, if it has been made.
    #[inline]
    pub fn lowered(&self, ty: Ty) -> Option<Type> {
        self.entries.get(ty.table_index())?.1
    }

    pub fn set_lowered(&mut self, ty: Ty, lowered: Type) {
        self.entries[ty.table_index()].1 = Some(lowered);
    }

    #[inline]
    pub fn object(&self, ty: Ty) -> Option<Instance> {
        if let Kind::Object(instance) = self.kind(ty) { Some(instance) } else { None }
    }

    #[inline]
    pub fn record(&self, ty: Ty) -> Option<RecordId> {
        if let Kind::Struct(record) = self.kind(ty) { Some(record) } else { None }
    }

    /// The element and length of an array or a patch.
    #[inline]
    pub fn array(&self, ty: Ty) -> Option<(Ty, u32)> {
        match self.kind(ty) {
            Kind::Array(element, length) => Some((element, length)),
            Kind::Object(Instance { object: Object::Patch { .. }, element, number, .. }) => Some((element, number)),
            _ => None,
        }
    }

    /// The type inside all the arrays of `ty`, and how many of it there are; zero if a length is not given.
    pub fn innermost(&self, mut ty: Ty) -> (Ty, u32) {
        let mut count = 1u32;
        while let Some((element, length)) = self.array(ty) {
            (ty, count) = (element, count.saturating_mul(length));
        }
        (ty, count)
    }

    /// Whether `ty` is one texture, sampler, buffer or acceleration structure.
    #[inline]
    pub fn is_resource(&self, ty: Ty) -> bool {
        use Object::{AccelerationStructure, Buffer, Sampler, Texture};
        self.object(ty)
            .is_some_and(|it| matches!(it.object, Texture(_) | Sampler { .. } | Buffer(_) | AccelerationStructure))
    }

    /// `ty`, or if it is an enum, its integer.
    #[inline]
    pub fn decayed(&self, ty: Ty) -> Ty {
        if let Kind::Enum(_, _, base) = self.kind(ty) { Ty::of(base) } else { ty }
    }

    /// What a complete type holds.
    #[inline]
    pub fn traits(&self, ty: Ty) -> Traits {
        if ty.is_numeric() {
            return Traits::DATA;
        }
        let inner = self.innermost(ty).0;
        let array = if inner == ty { Traits::empty() } else { Traits::ARRAY };
        array
            | match self.kind(inner) {
                Kind::Struct(record) => self.records[record].traits,
                _ if self.is_resource(inner) => Traits::RESOURCE,
                _ => Traits::DATA,
            }
    }

    /// How many scalars and resources a complete type holds, saturating.
    pub fn leaves(&self, ty: Ty) -> u32 {
        let (inner, count) = self.innermost(ty);
        count.saturating_mul(match self.kind(inner) {
            Kind::Numeric => inner.lanes(),
            Kind::Struct(record) => self.records[record].leaves,
            _ => 1,
        })
    }

    /// How many fields the structs in a complete type have.
    pub fn members(&self, ty: Ty) -> u32 {
        self.record(self.innermost(ty).0).map_or(0, |record| self.records[record].members)
    }

    /// How many levels of structs and arrays a complete type has.
    pub fn depth(&self, mut ty: Ty) -> u32 {
        let mut arrays = 0;
        while let Some((element, _)) = self.array(ty) {
            (ty, arrays) = (element, arrays + 1);
        }
        arrays + self.record(ty).map_or(0, |record| self.records[record].depth)
    }

    /// `ty` as a user would write it.
    pub fn show(&self, ty: Ty, names: &Names) -> String {
        self.show_within(ty, names, 4)
    }

    fn show_within(&self, ty: Ty, names: &Names, levels: u32) -> String {
        let inner = |ty| if levels == 0 { "...".to_owned() } else { self.show_within(ty, names, levels - 1) };
        match self.kind(ty) {
            Kind::Numeric if ty.is_matrix() => format!("{}{}x{}", ty.base().name(), ty.rows(), ty.columns()),
            Kind::Numeric if ty.is_vector() => format!("{}{}", ty.base().name(), ty.columns()),
            Kind::Numeric => ty.base().name().to_owned(),
            Kind::Array(element, length) => {
                let (mut text, length) =
                    (inner(element), if length == 0 { "[]".to_owned() } else { format!("[{length}]") });
                let stem = text.rfind('>').unwrap_or(0);
                text.insert_str(text[stem..].find('[').map_or(text.len(), |at| stem + at), &length);
                text
            }
            Kind::Struct(record) => {
                let Record { name, arguments, .. } = &self.records[record];
                let show = |argument: &Argument| match *argument {
                    Argument::Type(ty) => inner(ty),
                    Argument::Integer(number) => number.to_string(),
                };
                let arguments: Vec<_> = arguments.iter().map(show).collect();
                if arguments.is_empty() {
                    names[*name].to_owned()
                } else {
                    format!("{}<{}>", &names[*name], arguments.join(", "))
                }
            }
            Kind::Enum(name, ..) => names[name].to_owned(),
            Kind::Object(Instance { object, element, .. }) if element == Ty::VOID || !object.is_template() => {
                object.name()
            }
            Kind::Object(Instance { object, element, .. }) => format!("{}<{}>", object.name(), inner(element)),
            Kind::Spirv(..) => "vk::SpirvType".to_owned(),
            Kind::Heap { is_element, .. } => if is_element { "descriptor" } else { "descriptor heap" }.to_owned(),
        }
    }
}
