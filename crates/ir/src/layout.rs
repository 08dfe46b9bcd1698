//! Where the parts of a value lie in a buffer. Each front end computes layouts by its language's rules.

use polyshade_base::{Handle, HashMap, handle};

handle! {
    /// An interned [`LayoutKind`]. It describes bytes only together with a type.
    pub struct Layout
}

impl Layout {
    /// The layout of a scalar or a packed vector, and of anything in memory that the host cannot see.
    pub const NONE: Self = Self(0);
}

/// Offsets and strides, in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LayoutKind {
    /// [`Layout::NONE`].
    None,
    /// A column of a row-major matrix.
    Column {
        /// The distance between components.
        stride: u32,
    },
    /// A matrix.
    Matrix {
        /// The distance between columns, or if `row_major`, between rows.
        stride: u32,
        /// Whether the scalars of a row lie together.
        row_major: bool,
    },
    /// An array.
    Array {
        /// The distance between elements.
        stride: u32,
        /// The layout of each.
        element: Layout,
    },
    /// A struct.
    Struct {
        /// The size with trailing padding. A runtime-sized array counts as one element.
        size: u32,
        /// The place of each member, in order of declaration.
        members: Box<[MemberLayout]>,
    },
}

/// The place of one struct member.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberLayout {
    /// The distance from the start of the struct.
    pub offset: u32,
    /// The member's own layout.
    pub layout: Layout,
}

/// The layouts of a module.
#[derive(Clone, Debug, Default)]
pub struct Layouts {
    kinds: Vec<LayoutKind>,
    index: HashMap<LayoutKind, Layout>,
}

impl Layouts {
    /// The length of a side table that any layout can index.
    pub fn count(&self) -> usize {
        self.kinds.len() + 1
    }

    /// What `layout` is.
    #[inline]
    pub fn kind(&self, layout: Layout) -> &LayoutKind {
        self.kinds.get(layout.index().wrapping_sub(1)).unwrap_or(&LayoutKind::None)
    }

    /// The layout that is `kind`.
    pub fn intern(&mut self, kind: LayoutKind) -> Layout {
        if kind == LayoutKind::None {
            return Layout::NONE;
        }
        *self.index.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            Layout::new(self.kinds.len())
        })
    }

    /// A layout that [`define`](Self::define) fills in later, for a struct that a physical pointer names ahead.
    pub fn reserve(&mut self) -> Layout {
        self.kinds.push(LayoutKind::Struct { size: 0, members: Box::default() });
        Layout::new(self.kinds.len())
    }

    /// Says what a [reserved](Self::reserve) layout is.
    pub fn define(&mut self, layout: Layout, kind: LayoutKind) {
        self.kinds[layout.index() - 1] = kind;
    }

    /// The layout of the part at `index`. Only a struct looks at the index.
    #[inline]
    pub fn part(&mut self, layout: Layout, index: usize) -> Layout {
        match *self.kind(layout) {
            LayoutKind::Array { element, .. } => element,
            LayoutKind::Struct { ref members, .. } => members.get(index).map_or(Layout::NONE, |member| member.layout),
            LayoutKind::Matrix { stride, row_major: true } => self.intern(LayoutKind::Column { stride }),
            _ => Layout::NONE,
        }
    }
}
