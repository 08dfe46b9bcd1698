//! The table that interns types.

use polyshade_base::{Arena, Handle, HashMap};

use crate::{Length, Member, Pointer, Struct, StructId, Type, TypeKind, Value};

/// The types of a module. The parts of a type come before it, except through a physical pointer.
#[derive(Clone, Debug)]
pub struct Types {
    kinds: Vec<TypeKind>,
    index: HashMap<TypeKind, Type>,
    /// Pointers are looked up for every access to memory, so they have a table with a cheaper key.
    pointers: HashMap<(u64, u64), Type>,
    /// The struct declarations. A recursive one is added empty, and given its members afterwards.
    pub structs: Arena<StructId, Struct>,
}

impl Default for Types {
    /// Starts with room for a small shader, which would otherwise spend a twentieth of its time on growing tables.
    fn default() -> Self {
        let (index, pointers) = (HashMap::with_capacity(14), HashMap::with_capacity(28));
        Self { kinds: Vec::with_capacity(40), index, pointers, structs: Arena::default() }
    }
}

impl Types {
    /// The length of a side table that any type can index.
    pub fn count(&self) -> usize {
        Type::TABLE_START + self.kinds.len()
    }

    /// Every type but the numeric ones, in order of creation.
    pub fn declared(&self) -> impl DoubleEndedIterator<Item = Type> + use<> {
        (Type::TABLE_START..self.count()).map(Type::new)
    }

    /// What `ty` is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        if let Some(&kind) = self.stored(ty) {
            return kind;
        }
        match ty.scalar() {
            Some(scalar) if ty.is_scalar() => TypeKind::Scalar(scalar),
            Some(scalar) if ty.is_vector() => TypeKind::Vector(scalar, ty.rows()),
            Some(scalar) => TypeKind::Matrix(scalar, ty.columns(), ty.rows()),
            None if ty == Type::VOID => TypeKind::Void,
            None => TypeKind::Error,
        }
    }

    #[inline]
    fn stored(&self, ty: Type) -> Option<&TypeKind> {
        self.kinds.get(ty.index().wrapping_sub(Type::TABLE_START))
    }

    /// The type that is `kind`.
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        match kind {
            TypeKind::Void => Type::VOID,
            TypeKind::Error => Type::ERROR,
            TypeKind::Scalar(scalar) => Type::of(scalar),
            TypeKind::Vector(scalar, size) => Type::vector(scalar, size),
            TypeKind::Matrix(scalar, columns, rows) => Type::matrix(scalar, columns, rows),
            TypeKind::Pointer(pointer) => self.pointer(pointer),
            _ => *self.index.entry(kind).or_insert_with(|| append(&mut self.kinds, kind)),
        }
    }

    /// The type of `pointer`.
    #[inline]
    pub fn pointer(&mut self, pointer: Pointer) -> Type {
        *self
            .pointers
            .entry(pointer_key(pointer))
            .or_insert_with(|| append(&mut self.kinds, TypeKind::Pointer(pointer)))
    }

    /// The array of `length` elements.
    pub fn array(&mut self, element: Type, length: u32) -> Type {
        self.intern(TypeKind::Array(element, Length::Fixed(length)))
    }

    /// Declares a new struct type.
    pub fn add_struct(&mut self, declaration: Struct) -> Type {
        let id = self.structs.push(declaration);
        self.intern(TypeKind::Struct(id))
    }

    /// The pointer that `ty` is, if it is one.
    #[inline]
    pub fn as_pointer(&self, ty: Type) -> Option<Pointer> {
        match self.stored(ty) {
            Some(&TypeKind::Pointer(pointer)) => Some(pointer),
            _ => None,
        }
    }

    /// The declaration of `ty`, if it is a struct.
    #[inline]
    pub fn as_struct(&self, ty: Type) -> Option<&Struct> {
        match self.stored(ty) {
            Some(&TypeKind::Struct(id)) => Some(&self.structs[id]),
            _ => None,
        }
    }

    /// The members of `ty`; none unless it is a struct.
    #[inline]
    pub fn members(&self, ty: Type) -> &[Member] {
        self.as_struct(ty).map_or(&[], |declaration| &declaration.members)
    }

    /// The type of the component, column, element or member at `index`. Only a struct looks at the index.
    #[inline]
    pub fn part(&self, ty: Type, index: usize) -> Option<Type> {
        match self.stored(ty) {
            Some(&(TypeKind::Array(element, _) | TypeKind::BufferArray(element, _))) => Some(element),
            Some(&TypeKind::Struct(id)) => self.structs[id].members.get(index).map(|member| member.ty),
            None if ty.is_vector() => Some(ty.component()),
            None if ty.is_matrix() => Some(ty.column()),
            _ => None,
        }
    }

    /// How many components, columns, elements or members `ty` has, where that is fixed.
    #[inline]
    pub fn part_count(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector(_, count)
            | TypeKind::Matrix(_, count, _)
            | TypeKind::Array(_, Length::Fixed(count))
            | TypeKind::BufferArray(_, Length::Fixed(count)) => Some(count),
            TypeKind::Struct(id) => Some(self.structs[id].members.len() as u32),
            _ => None,
        }
    }

    /// The type inside all the arrays of `ty`.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let TypeKind::Array(element, _) | TypeKind::BufferArray(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// Fixes each deferred length for which `length_of` has a number, in place. Such a type stays distinct from an
    /// array that was declared with the same fixed length, as it was in the source.
    pub fn fix_lengths(&mut self, mut length_of: impl FnMut(Value) -> Option<u32>) {
        for (ty, kind) in self.declared().zip(&mut self.kinds) {
            let before = *kind;
            if let TypeKind::Array(_, length) | TypeKind::BufferArray(_, length) | TypeKind::Bytes(length) = kind
                && let Length::Deferred(value) = *length
                && let Some(count) = length_of(value)
            {
                *length = Length::Fixed(count);
                self.index.remove(&before);
                self.index.entry(*kind).or_insert(ty);
            }
        }
    }
}

fn append(kinds: &mut Vec<TypeKind>, kind: TypeKind) -> Type {
    kinds.push(kind);
    Type::new(Type::TABLE_START + kinds.len() - 1)
}

#[inline]
fn pointer_key(pointer: Pointer) -> (u64, u64) {
    use crate::Space::*;
    let space = match pointer.space {
        Function => 0,
        Private => 1,
        Workgroup => 2,
        Uniform => 3,
        Storage => 4,
        Immediate => 5,
        Handle => 6,
        Input => 7,
        Output => 8,
        Physical => 9,
        Texel => 10,
        Raw(class) => 11 + class as u64,
    };
    ((pointer.pointee.index() as u64) << 32 | pointer.layout.index() as u64, space << 2 | pointer.access as u64)
}
