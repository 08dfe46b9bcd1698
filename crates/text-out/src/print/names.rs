//! Gives things the source's names, as far as the target allows, and keeps them apart.
//!
//! A name that is taken or reserved gets a number. A local name is free again when its scope ends, and never hides
//! another. Temporaries are `_0`, `_1` and so on, which no other name is allowed to be.

use polyshade_base::{Handle, Name, Names};

use super::pieces::push_number;

const SLOTS: usize = 2048;

/// A set of words that is built at compile time.
pub(crate) struct Words {
    pub text: &'static [u8],
    /// The offset after the start of each word, by its hash, or zero. Beside a pointer, it would be copied at start-up.
    pub slots: &'static [u16; SLOTS],
}

/// The [`Words`] of a text, which white space separates.
macro_rules! words {
    ($text:literal $(,)?) => {
        $crate::print::Words { text: $text.as_bytes(), slots: &$crate::print::Words::slots_of($text) }
    };
}
pub(crate) use words;

const fn slot_of(text: &[u8], start: usize, end: usize) -> usize {
    // A few bytes tell the words apart well enough, and long names cost no more than short ones.
    let length = end - start;
    let sample = [text[start], text[start + length / 2], text[start + length * 3 / 4], text[end - 1]];
    (u32::from_le_bytes(sample).wrapping_add(length as u32 * 77).wrapping_mul(0x9e37_79b1) >> 21) as usize
}

impl Words {
    pub const fn slots_of(text: &str) -> [u16; SLOTS] {
        let (text, mut slots, mut start) = (text.as_bytes(), [0; SLOTS], 0);
        while start < text.len() {
            let mut end = start;
            while end < text.len() && !text[end].is_ascii_whitespace() {
                end += 1;
            }
            if end > start {
                let mut slot = slot_of(text, start, end);
                while slots[slot] != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = start as u16 + 1;
            }
            start = end + 1;
        }
        slots
    }

    fn contains(&self, word: &str) -> bool {
        let first = slot_of(word.as_bytes(), 0, word.len());
        let starts = (first..).map(|slot| usize::from(self.slots[slot % SLOTS])).take_while(|&start| start != 0);
        let is_as_long = |text: &&[u8]| text.get(word.len()).is_none_or(u8::is_ascii_whitespace);
        starts.map(|start| &self.text[start - 1..]).filter(is_as_long).any(|text| text.starts_with(word.as_bytes()))
    }
}

/// The words that a language keeps for itself.
pub(crate) struct Vocabulary {
    /// Those that nothing can be called.
    pub keywords: Words,
    /// Those of its library, which only members can be called.
    pub library: Words,
    /// The stems of type names that end in a size, such as `float` for `float3` and `float3x2`.
    pub stems: &'static [&'static str],
    /// How the names start that it keeps for its own use.
    pub prefixes: &'static [&'static str],
    /// Whether names can hold any letter, and two underscores in a row.
    pub is_liberal: bool,
}

/// A name in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    /// None for a temporary.
    base: Option<Name>,
    number: u32,
}

impl Label {
    pub const UNSET: Self = Self { base: None, number: u32::MAX };
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The nearest name that the language allows, once that is known.
    allowed: Option<Name>,
    is_keyword: bool,
    /// The first number that may be free, where zero is the bare name.
    next: u32,
    /// The first number that no name at module scope has.
    floor: u32,
    /// The last struct in which a member got it.
    member_of: u32,
    role: Role,
}

/// What a name with a number was made up for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    None,
    Member,
    Scoped,
}

pub(crate) struct Namer<'a> {
    pub names: &'a mut Names,
    vocabulary: &'static Vocabulary,
    states: Vec<State>,
    /// The local names in scope, each with what its `next` was before.
    claimed: Vec<(Name, u32)>,
    temporaries: u32,
    structs: u32,
    scratch: String,
}

impl<'a> Namer<'a> {
    pub fn new(names: &'a mut Names, vocabulary: &'static Vocabulary) -> Self {
        let states = vec![State::default(); names.count() + 16];
        Self { names, vocabulary, states, claimed: Vec::new(), temporaries: 0, structs: 0, scratch: String::new() }
    }

    #[inline]
    pub fn push(&self, text: &mut String, label: Label) {
        if let Some(base) = label.base {
            text.push_str(&self.names[base]);
            if label.number == 0 {
                return;
            }
        }
        text.push('_');
        push_number(text, label.number.into());
    }

    pub fn text(&self, label: Label) -> String {
        let mut text = String::new();
        self.push(&mut text, label);
        text
    }

    pub fn intern(&mut self, text: &str) -> Name {
        let name = self.names.intern(text);
        self.states.resize(self.states.len().max(name.index() + 1), State::default());
        name
    }

    pub fn start_function(&mut self) {
        self.temporaries = 0;
    }

    pub fn temporary(&mut self) -> Label {
        self.temporaries += 1;
        Label { base: None, number: self.temporaries - 1 }
    }

    /// A label until its scope is [released](Self::release).
    pub fn local(&mut self, name: Name) -> Label {
        let (base, number) = self.free(name);
        self.claimed.push((base, std::mem::replace(&mut self.states[base.index()].next, number + 1)));
        Label { base: Some(base), number }
    }

    /// A label at module scope.
    pub fn global(&mut self, name: Name) -> Label {
        let (base, number) = self.free(name);
        let state = &mut self.states[base.index()];
        (state.next, state.floor) = (number + 1, number + 1);
        Label { base: Some(base), number }
    }

    /// [`global`](Self::global) for something that the source lacks.
    pub fn fresh(&mut self, text: &str) -> Label {
        let name = self.intern(text);
        self.global(name)
    }

    /// [`local`](Self::local) for something that the source lacks.
    pub fn fresh_local(&mut self, text: &str) -> Label {
        let name = self.intern(text);
        self.local(name)
    }

    /// A word that the language gives a meaning, as a label.
    pub fn verbatim(&mut self, text: &str) -> Label {
        Label { base: Some(self.intern(text)), number: 0 }
    }

    pub fn scope(&self) -> usize {
        self.claimed.len()
    }

    pub fn release(&mut self, scope: usize) {
        for (name, next) in self.claimed.drain(scope..).rev() {
            let state = &mut self.states[name.index()];
            state.next = next.max(state.floor);
        }
    }

    /// Starts the members of a struct, which have a scope of their own.
    pub fn start_struct(&mut self) {
        self.structs += 1;
    }

    /// Keeps the members of the current struct from being called `name`.
    pub fn withhold(&mut self, name: Name) {
        let base = self.allowed(name);
        self.states[base.index()].member_of = self.structs;
    }

    /// The label of the member at `position`.
    pub fn member(&mut self, name: Name, position: usize) -> Label {
        let base = self.allowed(name);
        let state = &mut self.states[base.index()];
        if std::mem::replace(&mut state.member_of, self.structs) != self.structs && !state.is_keyword {
            return Label { base: Some(base), number: 0 };
        }
        let base = self.stem(base);
        let mut numbers = (position as u32 + 1..).step_by(polyshade_base::limits::STRUCT_MEMBERS + 1);
        Label {
            base: Some(base),
            number: numbers.find(|&number| self.is_available(base, number, Role::Member)).unwrap_or(0),
        }
    }

    fn free(&mut self, name: Name) -> (Name, u32) {
        let base = self.allowed(name);
        if self.states[base.index()].next == 0 {
            return (base, 0);
        }
        let base = self.stem(base);
        let first = self.states[base.index()].next.max(1);
        (base, (first..).find(|&number| self.is_available(base, number, Role::Scoped)).unwrap_or(first))
    }

    /// `base` in a form that a number can follow, without two underscores.
    fn stem(&mut self, base: Name) -> Name {
        if !self.names[base].ends_with('_') {
            return base;
        }
        let trimmed = self.names[base].trim_end_matches('_').to_owned();
        let trimmed = self.intern(&trimmed);
        self.allowed(trimmed)
    }

    /// Whether a thing of this `role` can have the label. It cannot be a name of its own, nor serve both roles, since
    /// a member hides a type in C++.
    fn is_available(&mut self, base: Name, number: u32, role: Role) -> bool {
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        self.push(&mut text, Label { base: Some(base), number });
        let (count, name) = (self.names.count(), self.intern(&text));
        if name.index() == count {
            // Interning it also keeps a name that is made up later from being the same.
            self.states[count] = State { allowed: Some(name), is_keyword: true, next: 1, floor: 1, member_of: 0, role };
        }
        self.scratch = text;
        self.states[name.index()].role == role
    }

    /// `name`, or `fallback` if it is empty.
    pub fn or(&mut self, name: Name, fallback: &str) -> Name {
        if self.names[name].is_empty() { self.intern(fallback) } else { name }
    }

    #[inline]
    fn allowed(&mut self, name: Name) -> Name {
        self.states[name.index()].allowed.unwrap_or_else(|| self.check(name))
    }

    fn check(&mut self, name: Name) -> Name {
        let (vocabulary, text) = (self.vocabulary, &self.names[name]);
        if !vocabulary.is_ordinary(text.as_bytes())
            && let Some(repaired) = vocabulary.repair(text)
        {
            let repaired = self.intern(&repaired);
            let allowed = self.allowed(repaired);
            self.states[name.index()].allowed = Some(allowed);
            return allowed;
        }
        let is_keyword = vocabulary.keywords.contains(text) || vocabulary.is_sized_type(text);
        let first = u32::from(is_keyword || vocabulary.library.contains(text));
        self.states[name.index()] =
            State { allowed: Some(name), is_keyword, next: first, floor: first, member_of: 0, role: Role::None };
        name
    }
}

/// Characters in a name. GLSL allows 1024.
const LONGEST: usize = 1000;

impl Vocabulary {
    fn is_sized_type(&self, text: &str) -> bool {
        let stem = match text.as_bytes() {
            [.., b'1'..=b'4', b'x', b'1'..=b'4'] => &text[..text.len() - 3],
            [.., b'1'..=b'4'] => &text[..text.len() - 1],
            _ => return false,
        };
        stem.len() <= 16 && self.stems.contains(&stem)
    }

    /// Whether `text` has a form that every language allows.
    #[inline]
    fn is_ordinary(&self, text: &[u8]) -> bool {
        static IS_PART: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0_u8);
            while byte < 128 {
                table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
                byte += 1;
            }
            table
        };
        let [first, rest @ ..] = text.strip_prefix(b"_").unwrap_or(text) else { return false };
        let mut previous = 0;
        let is_part =
            |&byte: &u8| IS_PART[usize::from(byte)] && [std::mem::replace(&mut previous, byte), byte] != *b"__";
        first.is_ascii_alphabetic()
            && text.len() <= LONGEST
            && rest.iter().all(is_part)
            && !self
                .prefixes
                .iter()
                .any(|prefix| prefix.as_bytes()[0] == text[0] && text.starts_with(prefix.as_bytes()))
    }

    /// Another name, if `text` has not the form of one.
    #[cold]
    fn repair(&self, text: &str) -> Option<String> {
        let is_part =
            |it: char| it.is_ascii_alphanumeric() || it == '_' || self.is_liberal && unicode_ident::is_xid_continue(it);
        let starts_well = |text: &str| {
            let rest = text.strip_prefix('_').unwrap_or(text);
            rest.starts_with(unicode_ident::is_xid_start)
                && !self.prefixes.iter().any(|prefix| text.starts_with(prefix))
        };
        let is_usual = text.len() <= LONGEST && !text.as_bytes().windows(2).any(|pair| pair == b"__");
        if (is_usual || self.is_liberal) && text.chars().all(is_part) && starts_well(text) {
            return None;
        }
        let words: Vec<_> = text.split(|it| !is_part(it) || it == '_').filter(|word| !word.is_empty()).collect();
        let joined: String = words.join("_").chars().take(LONGEST - 1).collect();
        Some(if starts_well(&joined) { joined } else { format!("v{joined}") })
    }
}
