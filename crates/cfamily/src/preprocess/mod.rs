//! The C preprocessor.
//!
//! Files are lexed on demand, so skipped groups are never tokenized. A macro's expansion is pushed on a stack of
//! pending tokens, above a marker that ends it; until the marker is popped, the macro's own name is inert.

mod condition;
mod directive;
mod expand;
mod include;
mod output;

use std::sync::Arc;

use polyshade_base::{Diagnostics, FileId, Handle, HashMap, Name, Names, SourceMap, Span, limits};

use self::expand::{Macro, Meaning};
pub use self::include::{NoIncludes, Resolver};
use self::output::{Expansion, LineMark};
pub use self::output::{Pragma, Preprocessed};
use crate::lexer::Cursor;
use crate::{Outcome, Token, TokenKind, bail};

/// What a language adds to the preprocessor.
pub trait Dialect {
    /// The value of the predefined macro `name`. It is asked once for each name, and again after
    /// [`directive`](Self::directive), so nothing is defined at start-up.
    fn predefined(&self, name: &str) -> Option<i64>;

    /// Handles a directive that C lacks, such as `#version`, and says whether the language has it. `tokens` start
    /// with its name and are not expanded. `position` counts the tokens of the output so far.
    fn directive(&mut self, _tokens: &[Token], _position: usize, _names: &Names) -> Outcome<bool> {
        Ok(false)
    }

    /// Whether `__FILE__` and `#line` know a file by a number, as in GLSL, and not by a string.
    fn numbers_files(&self) -> bool {
        false
    }
}

/// What to preprocess.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The main file.
    pub file: FileId,
    /// Macros from the command line: a name, with parameters if it has any, and a body.
    pub defines: &'a [(String, String)],
    /// Finds included files.
    pub includes: &'a dyn Resolver,
}

/// Preprocesses a file. After an error, the tokens may stop short.
pub fn preprocess(
    input: Input,
    dialect: &mut dyn Dialect,
    sources: &mut SourceMap,
    names: &mut Names,
    diagnostics: &mut Diagnostics,
) -> Preprocessed {
    let file = OpenFile::new(sources, input.file);
    names.reserve(32 + file.text.len().min(1 << 20) / 48);
    let mut preprocessor = Preprocessor {
        output: Preprocessed::with_capacity(file.text.len() / 4),
        dialect,
        includes: input.includes,
        sources,
        names,
        diagnostics,
        file,
        includers: Vec::new(),
        skip_when: HashMap::default(),
        include_count: 0,
        groups: Vec::new(),
        words: Vec::new(),
        macros: Vec::new(),
        bodies: Vec::new(),
        saved_macros: Vec::new(),
        pending: Vec::new(),
        arguments: Vec::new(),
        depth: 0,
        expanded_tokens: 0,
        counter: 0,
    };
    if let Err(failure) = preprocessor.define_all(input.defines).and_then(|()| preprocessor.run()) {
        failure.report(preprocessor.diagnostics);
    }
    let end = preprocessor.output.tokens.last().map_or(preprocessor.file.cursor.base, |last| last.span.end);
    preprocessor.output.tokens.push(marker(TokenKind::End, Name::new(0), Span { start: end, end }));
    preprocessor.output
}

struct Preprocessor<'a> {
    output: Preprocessed,
    dialect: &'a mut dyn Dialect,
    includes: &'a dyn Resolver,
    sources: &'a mut SourceMap,
    names: &'a mut Names,
    diagnostics: &'a mut Diagnostics,
    file: OpenFile,
    includers: Vec<OpenFile>,
    /// Files that need not be read again: never, or while the macro that guards them is defined.
    skip_when: HashMap<String, Option<Name>>,
    include_count: usize,
    groups: Vec<directive::Group>,
    /// What each name means, by its index.
    words: Vec<Word>,
    macros: Vec<Macro>,
    bodies: Vec<Token>,
    saved_macros: Vec<(Name, Meaning)>,
    /// Tokens to read before the file's, last first.
    pending: Vec<Token>,
    /// A stack of the arguments and replacements of the macros being expanded.
    arguments: Vec<Token>,
    depth: usize,
    expanded_tokens: usize,
    counter: i64,
}

#[derive(Clone, Copy)]
struct Word {
    /// The kind of token that it is in the output.
    kind: TokenKind,
    is_expanding: bool,
    meaning: Meaning,
}

struct OpenFile {
    id: FileId,
    text: Arc<str>,
    cursor: Cursor,
    /// How many conditional groups were open when the file was entered.
    outer_groups: usize,
}

impl OpenFile {
    fn new(sources: &SourceMap, id: FileId) -> Self {
        let file = &sources.files[id];
        Self { id, text: file.text.clone(), cursor: Cursor::new(file.start), outer_groups: 0 }
    }
}

fn marker(kind: TokenKind, name: Name, span: Span) -> Token {
    Token { kind, starts_line: false, follows_space: false, inert: false, name, span }
}

impl Preprocessor<'_> {
    fn run(&mut self) -> Outcome<()> {
        loop {
            let mut token = if self.pending.is_empty() { self.next_from_file()? } else { self.next()? };
            match token.kind {
                TokenKind::Identifier => {
                    let word = self.word(token)?;
                    if word.meaning != Meaning::None && self.expand(&mut token)? {
                        continue;
                    }
                    if token.kind == TokenKind::Identifier {
                        token.kind = word.kind;
                    }
                }
                TokenKind::End if self.leave_file()? => continue,
                TokenKind::End => return Ok(()),
                _ => {}
            }
            self.output.tokens.push(token);
        }
    }

    /// The next token, not expanded.
    fn next(&mut self) -> Outcome<Token> {
        while let Some(mut token) = self.pending.pop() {
            match token.kind {
                TokenKind::EndOfMacro => self.words[token.name.index()].is_expanding = false,
                TokenKind::Identifier => {
                    token.inert |= self.word(token)?.is_expanding;
                    return Ok(token);
                }
                _ => return Ok(token),
            }
        }
        self.next_from_file()
    }

    #[inline(always)]
    fn next_from_file(&mut self) -> Outcome<Token> {
        loop {
            let token = self.file.cursor.next(&self.file.text, self.names);
            if token.kind != TokenKind::Hash || !token.starts_line {
                return Ok(token);
            }
            self.directive(token)?;
        }
    }

    #[inline(always)]
    fn word(&mut self, token: Token) -> Outcome<Word> {
        match self.words.get(token.name.index()) {
            Some(&word) => Ok(word),
            None => self.classify_new_words(token),
        }
    }

    fn classify_new_words(&mut self, token: Token) -> Outcome<Word> {
        for index in self.words.len()..self.names.count() {
            let text = &self.names[Name::new(index)];
            let meaning = Meaning::built_in(text, self.dialect);
            self.words.push(Word { kind: TokenKind::of_word(text), is_expanding: false, meaning });
        }
        if self.names[token.name].len() > limits::NAME_BYTES {
            bail!(token.span, "this name is longer than the limit of {} bytes", limits::NAME_BYTES);
        }
        Ok(self.words[token.name.index()])
    }

    /// Defines the macros of the command line, as a file of directives so that errors have a place.
    fn define_all(&mut self, defines: &[(String, String)]) -> Outcome<()> {
        if defines.is_empty() {
            return Ok(());
        }
        let line =
            |(name, body): &(String, String)| format!("#define {name} {body}").replace(['\n', '\r'], " ") + "\n\n";
        let text: String = defines.iter().map(line).collect();
        self.enter_file("<command line>".to_owned(), text.into(), Span::NONE)
    }
}
