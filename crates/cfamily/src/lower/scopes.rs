//! Nested scopes, in which finding a name is two array accesses.

use polyshade_base::{Handle, Name};

/// What names mean in the open scopes.
#[derive(Debug)]
pub struct Scopes<T> {
    /// For each name, one more than the index of its innermost entry.
    innermost: Vec<u32>,
    entries: Vec<Entry<T>>,
    /// Where the innermost scope's entries start.
    start: u32,
    /// Entries before this are hidden.
    floor: u32,
}

#[derive(Debug)]
struct Entry<T> {
    name: Name,
    shadowed: u32,
    meaning: T,
}

/// What [`Scopes::close`] restores.
#[derive(Debug)]
#[must_use]
pub struct Outer {
    start: u32,
    floor: u32,
}

impl<T> Scopes<T> {
    /// One empty scope, with room for so many distinct names.
    pub fn new(names: usize) -> Self {
        Self { innermost: vec![0; names], entries: Vec::with_capacity(32), start: 0, floor: 0 }
    }

    /// Opens a scope.
    #[inline]
    pub fn open(&mut self) -> Outer {
        Outer { start: std::mem::replace(&mut self.start, self.entries.len() as u32), floor: self.floor }
    }

    /// Opens a scope from which the others cannot be seen.
    pub fn isolate(&mut self) -> Outer {
        let outer = self.open();
        self.floor = self.start;
        outer
    }

    /// Closes the innermost scope.
    #[inline]
    pub fn close(&mut self, outer: Outer) {
        for entry in self.entries.drain(self.start as usize..).rev() {
            self.innermost[entry.name.index()] = entry.shadowed;
        }
        (self.start, self.floor) = (outer.start, outer.floor);
    }

    /// Gives `name` a meaning in the innermost scope.
    #[inline]
    pub fn declare(&mut self, name: Name, meaning: T) {
        if name.index() >= self.innermost.len() {
            self.innermost.resize(name.index() + 1, 0);
        }
        let shadowed = std::mem::replace(&mut self.innermost[name.index()], self.entries.len() as u32 + 1);
        self.entries.push(Entry { name, shadowed, meaning });
    }

    /// What `name` means.
    #[inline]
    pub fn find(&self, name: Name) -> Option<&T> {
        self.find_after(name, self.floor)
    }

    /// What `name` means, if the innermost scope declares it.
    #[inline]
    pub fn find_innermost(&self, name: Name) -> Option<&T> {
        self.find_after(name, self.start)
    }

    #[inline]
    fn find_after(&self, name: Name, floor: u32) -> Option<&T> {
        let number = *self.innermost.get(name.index())?;
        (number > floor).then(|| &self.entries[number as usize - 1].meaning)
    }

    /// Every declaration that is not hidden, the outermost first.
    pub fn visible(&self) -> impl Iterator<Item = (Name, &T)> {
        self.entries[self.floor as usize..].iter().map(|entry| (entry.name, &entry.meaning))
    }
}
