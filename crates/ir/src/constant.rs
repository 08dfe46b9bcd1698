//! Interned constants. Two constants have the same type and bits exactly when their handles are equal.

use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashTable};
use polyshade_base::{Arena, Handle, handle};

use crate::{Scalar, Type, Types};

handle! {
    /// A constant. Its parts come before it.
    pub struct Constant
}

/// What a [`Constant`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantKind<'a> {
    /// The lanes of a scalar, a vector or a matrix, column by column. See [`Scalar`] for their encoding.
    Numeric(&'a [u64]),
    /// The elements of an array or the members of a struct, not all of them zero.
    Aggregate(&'a [Constant]),
    /// The zero value of a type that is not numeric, however large.
    Zero,
    /// Any value of the type.
    Undefined,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    ty: Type,
    form: Form,
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Numeric,
    Aggregate,
    Zero,
    Undefined,
}

/// The constants of a module.
#[derive(Clone, Debug)]
pub struct Constants {
    pool: Pool,
    table: HashTable<Constant>,
    hasher: DefaultHashBuilder,
}

impl Default for Constants {
    /// Starts with room for a small shader.
    fn default() -> Self {
        let pool = Pool { entries: Vec::with_capacity(28).into(), lanes: Vec::with_capacity(56), parts: Vec::new() };
        Self { pool, table: HashTable::with_capacity(28), hasher: DefaultHashBuilder::default() }
    }
}

#[derive(Clone, Debug)]
struct Pool {
    entries: Arena<Constant, Entry>,
    lanes: Vec<u64>,
    parts: Vec<Constant>,
}

impl Pool {
    #[inline]
    fn get(&self, constant: Constant) -> (Type, ConstantKind<'_>) {
        let Entry { ty, form, start, end } = self.entries[constant];
        let kind = match form {
            Form::Numeric => ConstantKind::Numeric(&self.lanes[start as usize..end as usize]),
            Form::Aggregate => ConstantKind::Aggregate(&self.parts[start as usize..end as usize]),
            Form::Zero => ConstantKind::Zero,
            Form::Undefined => ConstantKind::Undefined,
        };
        (ty, kind)
    }

    fn add(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        fn append<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> (u32, u32) {
            pool.extend_from_slice(items);
            ((pool.len() - items.len()) as u32, pool.len() as u32)
        }
        let (form, (start, end)) = match kind {
            ConstantKind::Numeric(lanes) => (Form::Numeric, append(&mut self.lanes, lanes)),
            ConstantKind::Aggregate(parts) => (Form::Aggregate, append(&mut self.parts, parts)),
            ConstantKind::Zero => (Form::Zero, (0, 0)),
            ConstantKind::Undefined => (Form::Undefined, (0, 0)),
        };
        self.entries.push(Entry { ty, form, start, end })
    }
}

impl Constants {
    /// How many constants there are.
    pub fn count(&self) -> usize {
        self.pool.entries.len()
    }

    /// The type of `constant`.
    #[inline]
    pub fn ty(&self, constant: Constant) -> Type {
        self.pool.entries[constant].ty
    }

    /// What `constant` holds.
    #[inline]
    pub fn kind(&self, constant: Constant) -> ConstantKind<'_> {
        self.pool.get(constant).1
    }

    /// The lanes of `constant`; none unless it is numeric.
    #[inline]
    pub fn lanes(&self, constant: Constant) -> &[u64] {
        match self.kind(constant) {
            ConstantKind::Numeric(lanes) => lanes,
            _ => &[],
        }
    }

    /// The number that `constant` is, if it is one integer or `bool`.
    #[inline]
    pub fn as_integer(&self, constant: Constant) -> Option<i128> {
        match (self.ty(constant).scalar(), self.lanes(constant)) {
            (Some(scalar), &[lane]) if !scalar.is_float() => Some(scalar.integer(lane)),
            _ => None,
        }
    }

    /// Whether every bit of `constant` is zero.
    pub fn is_zero(&self, constant: Constant) -> bool {
        match self.kind(constant) {
            ConstantKind::Numeric(lanes) => lanes.iter().all(|&lane| lane == 0),
            kind => kind == ConstantKind::Zero,
        }
    }

    /// The scalar, vector or matrix that has these lanes.
    pub fn numeric(&mut self, ty: Type, lanes: &[u64]) -> Constant {
        debug_assert!(ty.is_numeric() && ty.lanes() == lanes.len());
        self.intern(ty, ConstantKind::Numeric(lanes))
    }

    /// The numeric constant that has `lane` throughout.
    #[inline]
    pub fn splat(&mut self, ty: Type, lane: u64) -> Constant {
        if ty.is_scalar() { self.numeric(ty, &[lane]) } else { self.numeric(ty, &[lane; 16][..ty.lanes()]) }
    }

    /// `number` as a scalar of any type.
    #[inline]
    pub fn integer(&mut self, scalar: Scalar, number: i128) -> Constant {
        self.numeric(Type::of(scalar), &[scalar.lane_from_integer(number)])
    }

    /// The array or struct that has these parts.
    pub fn aggregate(&mut self, ty: Type, parts: &[Constant]) -> Constant {
        let all_zero = parts.iter().all(|&part| self.is_zero(part));
        self.intern(ty, if all_zero { ConstantKind::Zero } else { ConstantKind::Aggregate(parts) })
    }

    /// The zero value of `ty`.
    pub fn zero(&mut self, ty: Type) -> Constant {
        if ty.is_numeric() { self.splat(ty, 0) } else { self.intern(ty, ConstantKind::Zero) }
    }

    /// An undefined value of `ty`.
    pub fn undefined(&mut self, ty: Type) -> Constant {
        self.intern(ty, ConstantKind::Undefined)
    }

    /// The component, column, element or member of `constant` at `index`, if it has one there.
    pub fn part(&mut self, types: &Types, constant: Constant, index: usize) -> Option<Constant> {
        let (whole, kind) = self.pool.get(constant);
        if types.part_count(whole).is_some_and(|count| index >= count as usize) {
            return None;
        }
        let ty = types.part(whole, index)?;
        Some(match kind {
            ConstantKind::Numeric(lanes) => {
                let mut part = [0; 4];
                part[..ty.lanes()].copy_from_slice(&lanes[index * ty.lanes()..][..ty.lanes()]);
                self.numeric(ty, &part[..ty.lanes()])
            }
            ConstantKind::Aggregate(parts) => *parts.get(index)?,
            ConstantKind::Zero => self.zero(ty),
            ConstantKind::Undefined => self.undefined(ty),
        })
    }

    #[inline(always)]
    fn intern(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        let Self { pool, table, hasher } = self;
        let new_hash = hash(hasher, (ty, kind));
        if let Some(&known) = table.find(new_hash, |&known| same(pool.get(known), (ty, kind))) {
            return known;
        }
        let constant = pool.add(ty, kind);
        table.insert_unique(new_hash, constant, |&known| hash(hasher, pool.get(known)));
        constant
    }
}

/// Compares lanes one by one, which for so few beats a call to `memcmp`.
#[inline]
fn same(a: (Type, ConstantKind), b: (Type, ConstantKind)) -> bool {
    a.0 == b.0
        && match (a.1, b.1) {
            (ConstantKind::Numeric(a), ConstantKind::Numeric(b)) => a.iter().zip(b).all(|(a, b)| a == b),
            (a, b) => a == b,
        }
}

#[inline]
fn hash(builder: &DefaultHashBuilder, (ty, kind): (Type, ConstantKind)) -> u64 {
    let mut hasher = builder.build_hasher();
    hasher.write_usize(ty.index());
    match kind {
        ConstantKind::Numeric(lanes) => lanes.iter().for_each(|&lane| hasher.write_u64(lane)),
        ConstantKind::Aggregate(parts) => parts.iter().for_each(|part| hasher.write_u32(part.0)),
        ConstantKind::Zero | ConstantKind::Undefined => {}
    }
    hasher.finish()
}
