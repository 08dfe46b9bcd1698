//! The name interner, which makes comparing two names one integer comparison.

use std::hash::{BuildHasher, Hasher};
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::{Handle, handle};

handle! {
    /// An interned string. Names are numbered densely, in order of first use.
    pub struct Name
}

/// Interned strings; index it with a [`Name`] for the text.
#[derive(Clone, Debug, Default)]
pub struct Names {
    text: String,
    ranges: Vec<(u32, u32)>,
    table: HashTable<Name>,
    hasher: DefaultHashBuilder,
}

impl Names {
    /// Makes room for `count` more names.
    pub fn reserve(&mut self, count: usize) {
        let Self { text, ranges, table, hasher } = self;
        table.reserve(count, |&name| hash(hasher, bytes(text, ranges, name)));
        ranges.reserve(count);
        text.reserve(count * 8);
    }

    /// The name of `text`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, text: &str) -> Name {
        let hash = hash(&self.hasher, text.as_bytes());
        self.find_hashed(hash, text).unwrap_or_else(|| self.add(hash, text))
    }

    /// The name of `text`, if it has been interned.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.find_hashed(hash(&self.hasher, text.as_bytes()), text)
    }

    /// How many names there are.
    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    #[inline]
    fn find_hashed(&self, hash: u64, text: &str) -> Option<Name> {
        self.table.find(hash, |&name| bytes(&self.text, &self.ranges, name) == text.as_bytes()).copied()
    }

    fn add(&mut self, new_hash: u64, new_text: &str) -> Name {
        let Self { text, ranges, table, hasher } = self;
        let name = Name::new(ranges.len());
        let start = text.len() as u32;
        text.push_str(new_text);
        ranges.push((start, text.len() as u32));
        table.insert_unique(new_hash, name, |&name| hash(hasher, bytes(text, ranges, name)));
        name
    }
}

impl Index<Name> for Names {
    type Output = str;

    #[inline]
    fn index(&self, name: Name) -> &str {
        let (start, end) = self.ranges[name.index()];
        &self.text[start as usize..end as usize]
    }
}

#[inline]
fn bytes<'a>(text: &'a str, ranges: &[(u32, u32)], name: Name) -> &'a [u8] {
    let (start, end) = ranges[name.index()];
    &text.as_bytes()[start as usize..end as usize]
}

#[inline]
fn hash(builder: &DefaultHashBuilder, bytes: &[u8]) -> u64 {
    let mut hasher = builder.build_hasher();
    hasher.write(bytes);
    hasher.finish()
}
