//! The size, alignment and properties of each type, computed once when the type is made.

use polyshade_base::{Handle, HashMap, Name, Span, limits};
use polyshade_ir::{Constant, Layout, LayoutKind, Length, Member, MemberLayout, Scalar, Struct, Type, TypeKind, Value};

use crate::Outcome;
use crate::check::Checker;

bitflags::bitflags! {
    /// The specification's classes of types.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// A scalar, an atomic or a composite.
        const PLAIN = 1;
        const CONSTRUCTIBLE = 1 << 1;
        const HOST_SHAREABLE = 1 << 2;
        /// Its size is known when the pipeline is created.
        const FIXED = 1 << 3;
        /// Its size is known when the shader is created.
        const CREATION_FIXED = 1 << 4;
        const WITHOUT_ATOMICS = 1 << 5;
        const WITHOUT_ARRAYS = 1 << 6;
        /// A texture, a sampler or an acceleration structure.
        const HANDLE = 1 << 7;
    }
}

#[derive(Clone, Copy)]
pub struct Facts {
    /// An array whose length is not known yet counts as one element.
    pub size: u32,
    pub align: u32,
    /// Not kept for a matrix; see [`Checker::layout`].
    layout: Layout,
    pub traits: Traits,
    /// The scalar that an automatic conversion would change.
    pub leaf: Option<Scalar>,
    /// Its size without padding, which is what it takes outside a buffer.
    data_bytes: u32,
    depth: u32,
    /// How many struct members it has, at all levels.
    members: u32,
}

impl Facts {
    const NONE: Self = Self {
        size: 0,
        align: 1,
        layout: Layout::NONE,
        traits: Traits::empty(),
        leaf: None,
        data_bytes: 0,
        depth: 0,
        members: 0,
    };

    #[inline]
    fn of_numeric(ty: Type, scalar: Scalar) -> Self {
        let align = scalar.bytes() * ty.rows().next_power_of_two();
        let size = if ty.is_matrix() { align * ty.columns() } else { scalar.bytes() * ty.rows() };
        let mut traits = Traits::all() - Traits::HANDLE;
        traits.set(Traits::HOST_SHAREABLE, scalar != Scalar::Bool);
        let depth = u32::from(ty.rows() > 1) + u32::from(ty.is_matrix());
        Self { size, align, traits, leaf: Some(scalar), data_bytes: size, depth, ..Self::NONE }
    }

    pub fn stride(self) -> u64 {
        u64::from(self.size).next_multiple_of(self.align.into())
    }
}

/// The structs that built-in functions return.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResultStruct {
    Frexp,
    Modf,
    CompareExchange,
}

#[derive(Default)]
pub struct Catalog {
    /// By the index of the type, from `Type::VOID` on.
    facts: Vec<Facts>,
    /// The position of each member of the structs that are too long to search.
    positions: HashMap<(Type, Name), u32>,
    /// Each kind of result struct that has been made, the type that it is about, and its own type.
    pub(super) result_structs: Vec<(ResultStruct, Type, Type)>,
    /// Aggregates that have been converted. They share parts, so converting each anew would take exponential time.
    pub(super) converted: HashMap<(Constant, Type), Constant>,
    /// The checked length that each override gives, so that arrays which name the same one have the same type.
    pub(super) lengths: HashMap<(Value, u32), Value>,
}

const SEARCHED_MEMBERS: usize = 32;

impl Checker<'_> {
    #[inline]
    pub(in crate::check) fn facts(&self, ty: Type) -> Facts {
        match ty.scalar() {
            Some(scalar) => Facts::of_numeric(ty, scalar),
            None => self.catalog.facts.get(ty.index() - Type::VOID.index()).copied().unwrap_or(Facts::NONE),
        }
    }

    #[inline]
    pub(in crate::check) fn is(&self, ty: Type, traits: Traits) -> bool {
        self.facts(ty).traits.contains(traits)
    }

    fn set_facts(&mut self, ty: Type, facts: Facts) -> Type {
        let index = ty.index() - Type::VOID.index();
        if self.catalog.facts.len() <= index {
            self.catalog.facts.resize(index + 1, Facts::NONE);
        }
        self.catalog.facts[index] = facts;
        ty
    }

    /// Where the parts of `ty` lie in a buffer.
    pub(in crate::check) fn layout(&mut self, ty: Type) -> Layout {
        let facts = self.facts(ty);
        if !ty.is_matrix() {
            return facts.layout;
        }
        self.ir.module.layouts.intern(LayoutKind::Matrix { stride: facts.align, row_major: false })
    }

    /// A type that is neither an array nor a struct.
    pub(in crate::check) fn leaf_type(&mut self, kind: TypeKind) -> Type {
        let ty = self.ir.module.types.intern(kind);
        let facts = match kind {
            TypeKind::Atomic(scalar) => {
                let plain = self.facts(Type::of(scalar));
                Facts { traits: plain.traits - Traits::CONSTRUCTIBLE - Traits::WITHOUT_ATOMICS, leaf: None, ..plain }
            }
            TypeKind::Bytes(length) => {
                let traits = Traits::HOST_SHAREABLE | Traits::WITHOUT_ATOMICS | footprint(length);
                let size = if let Length::Fixed(size) = length { size } else { 0 };
                Facts { size, data_bytes: size, traits, ..Facts::NONE }
            }
            TypeKind::Image(_) | TypeKind::Sampler(_) | TypeKind::AccelerationStructure => {
                Facts { traits: Traits::HANDLE, ..Facts::NONE }
            }
            _ => return ty,
        };
        self.set_facts(ty, facts)
    }

    /// The array of `element`, which must have a creation-fixed footprint.
    pub(in crate::check) fn array_type(&mut self, element: Type, length: Length, span: Span) -> Outcome<Type> {
        let part = self.facts(element);
        let (count, kept) = match length {
            Length::Fixed(count) => (count, Traits::all()),
            _ => (1, Traits::PLAIN | Traits::HOST_SHAREABLE | Traits::WITHOUT_ATOMICS | footprint(length)),
        };
        let size = self.checked_size(part.stride() * u64::from(count), span)?;
        let kind = LayoutKind::Array { stride: part.stride() as u32, element: self.layout(element) };
        let (layout, traits) = (self.ir.module.layouts.intern(kind), (part.traits & kept) - Traits::WITHOUT_ARRAYS);
        let (data_bytes, depth) = (part.data_bytes * count, part.depth + 1);
        let facts = self.checked_nesting(Facts { size, layout, traits, data_bytes, depth, ..part }, span)?;
        let ty = self.ir.module.types.intern(TypeKind::Array(element, length));
        Ok(self.set_facts(ty, facts))
    }

    /// Declares a struct. `extent` gives the alignment and size of each member, which attributes can raise.
    pub(in crate::check) fn struct_type(
        &mut self,
        declaration: Struct,
        extent: impl Fn(usize, Facts) -> (u32, u32),
    ) -> Outcome<Type> {
        let (mut facts, mut end) = (Facts { traits: Traits::all(), ..Facts::NONE }, 0u64);
        let mut members = Vec::with_capacity(declaration.members.len());
        for (position, member) in declaration.members.iter().enumerate() {
            let part = self.facts(member.ty);
            let (align, size) = extent(position, part);
            let offset = end.next_multiple_of(align.into());
            members.push(MemberLayout { offset: offset as u32, layout: self.layout(member.ty) });
            end = offset + u64::from(size);
            facts.align = facts.align.max(align);
            facts.traits &= part.traits;
            facts.data_bytes = facts.data_bytes.saturating_add(part.data_bytes);
            facts.depth = facts.depth.max(part.depth + 1);
            facts.members = facts.members.saturating_add(part.members + 1);
        }
        facts.size = self.checked_size(end.next_multiple_of(facts.align.into()), declaration.span)?;
        facts.layout = self.ir.module.layouts.intern(LayoutKind::Struct { size: facts.size, members: members.into() });
        let facts = self.checked_nesting(facts, declaration.span)?;
        let ty = self.ir.module.types.add_struct(declaration);
        let members = self.ir.module.types.members(ty);
        if members.len() > SEARCHED_MEMBERS {
            self.catalog.positions.extend(members.iter().zip(0..).map(|(member, at)| ((ty, member.name), at)));
        }
        Ok(self.set_facts(ty, facts))
    }

    /// A struct that the language declares.
    pub(in crate::check) fn predeclared_struct(&mut self, name: &str, members: &[(&str, Type)]) -> Type {
        let names = &mut self.ir.module.names;
        let members = members.iter().map(|&(name, ty)| Member::new(names.intern(name), ty)).collect();
        let declaration = Struct { name: names.intern(name), members, is_block: false, span: Span::NONE };
        self.struct_type(declaration, |_, part| (part.align, part.size)).expect("the struct is small")
    }

    /// The result of `frexp`, `modf` or `atomicCompareExchangeWeak` on a value of the type `about`.
    pub(in crate::check) fn result_struct(&mut self, kind: ResultStruct, about: Type) -> Type {
        if let Some(&(.., known)) = self.catalog.result_structs.iter().find(|made| (made.0, made.1) == (kind, about)) {
            return known;
        }
        let scalar = about.scalar().expect("the type is numeric");
        let exponent = about.with_scalar(if scalar.is_abstract() { Scalar::AbstractInt } else { Scalar::I32 });
        let (function, members) = match kind {
            ResultStruct::Frexp => ("frexp", [("fract", about), ("exp", exponent)]),
            ResultStruct::Modf => ("modf", [("fract", about), ("whole", about)]),
            ResultStruct::CompareExchange => {
                ("atomic_compare_exchange", [("old_value", about), ("exchanged", Type::BOOL)])
            }
        };
        let shape = if about.is_vector() { format!("vec{}_", about.rows()) } else { String::new() };
        let ty = self.predeclared_struct(&format!("__{function}_result_{shape}{}", scalar.name()), &members);
        self.catalog.result_structs.push((kind, about, ty));
        self.set_facts(ty, Facts { leaf: Some(scalar), ..self.facts(ty) })
    }

    /// The position of the member `name` in the struct `ty`.
    #[inline]
    pub(in crate::check) fn member_position(&self, ty: Type, name: Name) -> Option<u32> {
        match self.ir.module.types.members(ty) {
            members if members.len() > SEARCHED_MEMBERS => self.catalog.positions.get(&(ty, name)).copied(),
            members => members.iter().position(|member| member.name == name).map(|position| position as u32),
        }
    }

    /// Refuses a type that is too large for a value, or for a variable outside a buffer.
    #[inline]
    pub(in crate::check) fn check_value_size(&mut self, ty: Type, span: Span) -> Outcome {
        if ty.is_numeric() || self.facts(ty).data_bytes <= limits::VALUE_BYTES {
            return Ok(());
        }
        self.error(span, format!("outside a buffer, a value is limited to {} MiB", limits::VALUE_BYTES >> 20))
    }

    fn checked_size(&mut self, size: u64, span: Span) -> Outcome<u32> {
        u32::try_from(size).or_else(|_| self.error(span, "the size of this type is 4 GiB or more"))
    }

    fn checked_nesting(&mut self, facts: Facts, span: Span) -> Outcome<Facts> {
        if facts.depth as usize > limits::TYPE_DEPTH {
            return self.error(span, format!("types are limited to {} levels of nesting", limits::TYPE_DEPTH));
        }
        if facts.members > limits::TYPE_MEMBERS {
            let limit = limits::TYPE_MEMBERS;
            return self.error(span, format!("a type is limited to {limit} members, with those of the structs in it"));
        }
        Ok(facts)
    }
}

fn footprint(length: Length) -> Traits {
    match length {
        Length::Fixed(_) => Traits::FIXED | Traits::CREATION_FIXED,
        Length::Deferred(_) => Traits::FIXED,
        Length::Runtime => Traits::empty(),
    }
}
