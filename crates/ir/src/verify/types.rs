//! Checks types, layouts and constants, each once, when it is first used.

use polyshade_base::{Handle, HashSet, limits};

use super::{Check, operations, require};
use crate::{
    Constant, ConstantKind, Image, Layout, LayoutKind, Length, Module, Pointer, RawOperand, Space, Type, TypeKind,
};

bitflags::bitflags! {
    /// What a type is or holds.
    #[derive(Clone, Copy, Default)]
    pub(super) struct Facts: u8 {
        const CHECKED = 1;
        /// Its size is known only at run time.
        const UNSIZED = 1 << 1;
        /// It holds bytes or buffers, which exist in memory only.
        const MEMORY_ONLY = 1 << 2;
        const HANDLE = 1 << 3;
    }
}

#[derive(Clone, Copy, Default)]
struct Summary {
    facts: Facts,
    depth: u16,
    members: u32,
}

pub(super) struct TypeChecker<'m> {
    module: &'m Module,
    summaries: Vec<Summary>,
    constants: Vec<bool>,
    laid_out: HashSet<(Type, Layout)>,
    /// Physical pointers whose pointees wait for their check, since those may hold the pointer.
    waiting: Vec<Pointer>,
}

impl<'m> TypeChecker<'m> {
    pub fn new(module: &'m Module) -> Self {
        let summaries = vec![Summary::default(); module.types.count()];
        let constants = vec![false; module.constants.count()];
        Self { module, summaries, constants, laid_out: HashSet::default(), waiting: Vec::new() }
    }

    /// The facts of a type that has been checked.
    pub fn facts(&self, ty: Type) -> Facts {
        self.summaries[ty.index()].facts
    }

    /// Checks the type of a value, or the void type.
    #[inline(always)]
    pub fn value(&mut self, ty: Type) -> Check {
        let facts = self.summaries.get(ty.index()).map_or(Facts::empty(), |summary| summary.facts);
        if (facts - Facts::HANDLE).bits() == Facts::CHECKED.bits() || ty == Type::VOID {
            return Ok(());
        }
        self.any(ty)?;
        require(!self.facts(ty).intersects(Facts::UNSIZED | Facts::MEMORY_ONLY), "no value can have this type")
    }

    #[inline]
    pub fn any(&mut self, ty: Type) -> Check {
        if self.summaries.get(ty.index()).is_some_and(|summary| summary.facts.contains(Facts::CHECKED)) {
            return Ok(());
        }
        self.summary(ty, 0)?;
        while let Some(pointer) = self.waiting.pop() {
            self.pointee(pointer, 0)?;
        }
        Ok(())
    }

    fn summary(&mut self, ty: Type, nesting: usize) -> Check<Summary> {
        const TOO_DEEP: &str = "a type holds itself, or is nested too deeply";
        let known = *self.summaries.get(ty.index()).ok_or("a type is unknown")?;
        if known.facts.contains(Facts::CHECKED) {
            return Ok(known);
        }
        require(nesting <= limits::TYPE_DEPTH + 2, TOO_DEEP)?;
        let mut summary = self.summarize(ty, nesting + 1)?;
        require(usize::from(summary.depth) <= limits::TYPE_DEPTH, TOO_DEEP)?;
        require(summary.members <= limits::TYPE_MEMBERS, "a type has too many members")?;
        summary.facts |= Facts::CHECKED;
        self.summaries[ty.index()] = summary;
        Ok(summary)
    }

    fn summarize(&mut self, ty: Type, nesting: usize) -> Check<Summary> {
        let with = |facts| Ok(Summary { facts, ..Summary::default() });
        match self.module.types.kind(ty) {
            TypeKind::Void | TypeKind::Error => Err("a type is missing"),
            TypeKind::Scalar(scalar) | TypeKind::Vector(scalar, _) | TypeKind::Atomic(scalar) => {
                require(!scalar.is_abstract(), "an abstract type is left")?;
                with(Facts::empty())
            }
            TypeKind::Matrix(scalar, _, rows) => {
                require(scalar.is_float() && !scalar.is_abstract() && rows > 1, "a matrix holds vectors of floats")?;
                with(Facts::empty())
            }
            kind @ (TypeKind::Array(element, length) | TypeKind::BufferArray(element, length)) => {
                let mut summary = self.summary(element, nesting)?;
                if let TypeKind::BufferArray(..) = kind {
                    summary.facts |= Facts::MEMORY_ONLY;
                } else {
                    require(!summary.facts.contains(Facts::UNSIZED), "the size of an array's element must be known")?;
                    summary.depth += 1;
                }
                Ok(Summary { facts: summary.facts | self.length(length)?, ..summary })
            }
            TypeKind::Bytes(length) => with(Facts::MEMORY_ONLY | self.length(length)?),
            TypeKind::Struct(_) => self.members(ty, nesting),
            TypeKind::Pointer(pointer) => {
                if pointer.space == Space::Physical {
                    self.waiting.push(pointer);
                } else {
                    self.pointee(pointer, nesting)?;
                }
                with(Facts::empty())
            }
            TypeKind::Image(Image { scalar, .. }) | TypeKind::Combined(Image { scalar, .. }) => {
                require(!scalar.is_abstract() && scalar != crate::Scalar::Bool, "a texture holds numbers")?;
                with(Facts::HANDLE)
            }
            TypeKind::Sampler(_) | TypeKind::AccelerationStructure => with(Facts::HANDLE),
            TypeKind::RayQuery => with(Facts::empty()),
            TypeKind::Raw(id) => {
                for &operand in &self.module.raw.get(id.index()).ok_or("a raw type is unknown")?.operands {
                    match operand {
                        RawOperand::Next => return Err("a raw type takes no operands"),
                        RawOperand::Type(Type::VOID) => {}
                        RawOperand::Type(inner) => drop(self.summary(inner, nesting)?),
                        _ => {}
                    }
                }
                with(Facts::HANDLE)
            }
        }
    }

    fn members(&mut self, ty: Type, nesting: usize) -> Check<Summary> {
        let members = self.module.types.members(ty);
        require(members.len() <= limits::STRUCT_MEMBERS, "a struct has too many members")?;
        members.iter().try_fold(Summary { depth: 1, ..Summary::default() }, |whole, member| {
            require(!whole.facts.contains(Facts::UNSIZED), "only the last member may be runtime-sized")?;
            member.attributes.as_deref().map_or(Ok(()), super::attributes)?;
            let part = self.summary(member.ty, nesting)?;
            let members = whole.members.saturating_add(part.members + 1);
            Ok(Summary { facts: whole.facts | part.facts, depth: whole.depth.max(part.depth + 1), members })
        })
    }

    fn length(&self, length: Length) -> Check<Facts> {
        let deferred = &self.module.deferred;
        let is_valid = match length {
            Length::Runtime => return Ok(Facts::UNSIZED),
            Length::Fixed(count) => count > 0,
            Length::Deferred(value) => {
                let definition = deferred.instructions().get(value.payload()).filter(|_| value.is_deferred());
                definition.is_some_and(|definition| operations::is_integer(definition.ty))
            }
        };
        require(is_valid, "a length must be a positive integer").map(|()| Facts::empty())
    }

    fn pointee(&mut self, pointer: Pointer, nesting: usize) -> Check {
        self.summary(pointer.pointee, nesting)?;
        if pointer.layout == Layout::NONE && !pointer.space.is_host_visible() {
            return Ok(());
        }
        self.layout(pointer.pointee, pointer.layout)
    }

    fn layout(&mut self, ty: Type, layout: Layout) -> Check {
        const TOO_LARGE: &str = "a buffer's type must be smaller than 4 GiB";
        if !ty.is_numeric() && !self.laid_out.insert((ty, layout)) {
            return Ok(());
        }
        let module = self.module;
        match (module.types.kind(ty), module.layouts.kind(layout)) {
            (TypeKind::BufferArray(buffer, _), _) => self.layout(buffer, layout),
            (TypeKind::Array(element_type, _), &LayoutKind::Array { element, stride }) => {
                require(stride.checked_mul(module.types.part_count(ty).unwrap_or(1)).is_some(), TOO_LARGE)?;
                self.layout(element_type, element)
            }
            (TypeKind::Struct(id), LayoutKind::Struct { members: places, size }) => {
                require(*size < u32::MAX, TOO_LARGE)?;
                let members = &module.types.structs[id].members;
                require(members.len() == places.len(), "a layout has another number of members than its struct")?;
                let lies_last = |last: &crate::MemberLayout| places.iter().all(|other| other.offset <= last.offset);
                let is_sized = !self.facts(ty).contains(Facts::UNSIZED);
                require(
                    is_sized || places.last().is_some_and(lies_last),
                    "a runtime-sized member must have the last offset",
                )?;
                members.iter().zip(places).try_for_each(|(member, place)| self.layout(member.ty, place.layout))
            }
            (TypeKind::Matrix(..), &LayoutKind::Matrix { stride, .. })
            | (TypeKind::Vector(..), &LayoutKind::Column { stride }) => require(stride > 0, "a stride is zero"),
            (TypeKind::Matrix(..) | TypeKind::Array(..) | TypeKind::Struct(_), _) => Err("a type lacks its layout"),
            (TypeKind::Pointer(pointer), _) if pointer.space != crate::Space::Physical => {
                Err("a buffer holds only physical pointers")
            }
            _ if self.facts(ty).contains(Facts::HANDLE) && !matches!(module.types.kind(ty), TypeKind::Raw(_)) => {
                Err("a buffer cannot hold a texture or a sampler")
            }
            (_, kind) => require(*kind == LayoutKind::None, "a layout does not fit its type"),
        }
    }

    /// Checks `constant`, and gives its type.
    #[inline(always)]
    pub fn constant(&mut self, constant: Constant) -> Check<Type> {
        if !*self.constants.get(constant.index()).ok_or("a constant is unknown")? {
            self.new_constant(constant)?;
        }
        Ok(self.module.constants.ty(constant))
    }

    fn new_constant(&mut self, constant: Constant) -> Check {
        let (types, ty) = (&self.module.types, self.module.constants.ty(constant));
        self.any(ty)?;
        let is_logical = types.as_pointer(ty).is_some_and(|pointer| pointer.space != Space::Physical);
        require(!is_logical, "only a physical pointer can be null or undefined")?;
        if let ConstantKind::Aggregate(parts) = self.module.constants.kind(constant) {
            let is_whole = !ty.is_numeric() && types.part_count(ty) == Some(parts.len() as u32);
            require(is_whole, "a constant has the wrong number of parts")?;
            for (index, &part) in parts.iter().enumerate() {
                // The type comes first, as its depth bounds this recursion.
                let fits = types.part(ty, index) == Some(self.module.constants.ty(part));
                require(fits, "a part of a constant has the wrong type")?;
                self.constant(part)?;
            }
        }
        self.constants[constant.index()] = true;
        Ok(())
    }
}
