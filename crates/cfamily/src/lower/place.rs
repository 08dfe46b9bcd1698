//! Swizzles, and the memory that an assignment can change.

use std::ops::Deref;

use polyshade_ir::{Builder, Op, Type, Value};

use super::Fold;

/// One to four component indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Components {
    indices: [u8; 4],
    count: u8,
}

impl Components {
    /// The swizzle that `text` spells with the letters of one of `alphabets`, such as `b"xyzw"`.
    pub fn parse(text: &str, alphabets: &[&[u8; 4]]) -> Option<Self> {
        let alphabet =
            alphabets.iter().find(|alphabet| text.bytes().next().is_some_and(|first| alphabet.contains(&first)))?;
        let mut components = Self { indices: [0; 4], count: u8::try_from(text.len()).ok()? };
        for (at, letter) in text.bytes().enumerate() {
            *components.indices.get_mut(at)? = alphabet.iter().position(|&known| known == letter)? as u8;
        }
        Some(components)
    }

    /// The components that `next` picks from these.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        next.iter().map(|&index| self[usize::from(index)]).collect()
    }

    /// Whether a component is picked twice, which an assignment forbids.
    pub fn has_repeats(self) -> bool {
        self.iter().fold(0u16, |seen, index| seen | 1 << index).count_ones() != u32::from(self.count)
    }

    /// Picks them from a vector, or repeats a scalar.
    pub fn pick(self, builder: &mut Builder, value: Value) -> Value {
        let from = builder.type_of(value);
        let Some(scalar) = from.scalar() else { return value };
        let ty = Type::vector(scalar, self.count.into());
        if ty == from && self.iter().copied().eq(0..self.count) {
            value
        } else if from.is_scalar() {
            builder.folded(Op::Splat, ty, &[value])
        } else if let [only] = *self {
            builder.part(value, only.into())
        } else {
            let swizzle = polyshade_ir::Swizzle::new(self.iter().map(|&index| index.into()));
            builder.folded(Op::Swizzle, ty, &[value, swizzle.to_operand()])
        }
    }
}

impl FromIterator<u8> for Components {
    fn from_iter<I: IntoIterator<Item = u8>>(indices: I) -> Self {
        let mut components = Self { indices: [0; 4], count: 0 };
        for (slot, index) in components.indices.iter_mut().zip(indices) {
            *slot = index;
            components.count += 1;
        }
        components
    }
}

impl Deref for Components {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.indices[..usize::from(self.count)]
    }
}

/// What a pointer points to, or some components of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The pointer.
    pub pointer: Value,
    /// The components, where it points to a vector or a scalar.
    pub components: Option<Components>,
}

impl Place {
    /// All that `pointer` points to.
    #[inline]
    pub fn whole(pointer: Value) -> Self {
        Self { pointer, components: None }
    }

    /// Some components of this vector or scalar.
    #[must_use]
    pub fn swizzle(self, components: Components) -> Self {
        Self { components: Some(self.components.map_or(components, |first| first.then(components))), ..self }
    }

    /// The pointer to exactly this place, unless it is several components.
    pub fn to_pointer(self, builder: &mut Builder) -> Option<Value> {
        match self.components.as_deref() {
            None => Some(self.pointer),
            Some(&[_]) if builder.pointer_of(self.pointer).pointee.is_scalar() => Some(self.pointer),
            Some(&[only]) => Some(builder.access_at(self.pointer, only.into())),
            Some(_) => None,
        }
    }

    /// The part at `index`, which need not be constant.
    #[must_use]
    pub fn index(self, builder: &mut Builder, index: Value) -> Self {
        let Some(components) = self.components else { return Self::whole(builder.access(self.pointer, &[index])) };
        if builder.pointer_of(self.pointer).pointee.is_scalar() {
            return Self::whole(self.pointer);
        }
        let lanes: smallvec::SmallVec<[u64; 4]> = components.iter().map(|&component| component.into()).collect();
        let table =
            builder.module.constants.numeric(Type::vector(polyshade_ir::Scalar::U32, lanes.len() as u32), &lanes);
        let component =
            if lanes.len() == 1 { table.into() } else { builder.folded(Op::Index, Type::U32, &[table.into(), index]) };
        Self::whole(builder.access(self.pointer, &[component]))
    }

    /// Reads the place.
    #[inline]
    pub fn load(self, builder: &mut Builder) -> Value {
        match (self.to_pointer(builder), self.components) {
            (None, Some(components)) => {
                let whole = builder.load(self.pointer);
                components.pick(builder, whole)
            }
            (pointer, _) => builder.load(pointer.unwrap_or(self.pointer)),
        }
    }

    /// Writes the place. Other components are not touched, since other invocations may own them.
    #[inline]
    pub fn store(self, builder: &mut Builder, value: Value) {
        match (self.to_pointer(builder), self.components) {
            (None, Some(components))
                if !components.iter().copied().eq(0..builder.pointer_of(self.pointer).pointee.rows() as u8) =>
            {
                for (position, &component) in (0..).zip(components.iter()) {
                    let (pointer, part) =
                        (builder.access_at(self.pointer, component.into()), builder.part(value, position));
                    builder.store(pointer, part);
                }
            }
            (pointer, _) => builder.store(pointer.unwrap_or(self.pointer), value),
        }
    }
}
