//! Parses expressions and statements. A language implements [`Grammar`] around a [`Parser`], and parses its own
//! declarations with the parser's methods and the functions here.

mod expression;
mod statement;

use polyshade_base::{Diagnostics, Name, Names, Span, limits};

pub use self::expression::{arguments, assignment, binary, conditional, expression, initializer, postfix, unary};
pub use self::statement::{block, statement};
use crate::ast::{Ast, BinaryOp, DeclId, Expr, ExprId, ExprNode, Hint, List, Stmt, StmtId};
use crate::{Failure, Outcome, Token, TokenKind, bail};

/// What a language adds to the shared grammar.
pub trait Grammar<'a>: Sized {
    /// The parser's state.
    fn parser(&mut self) -> &mut Parser<'a>;

    /// Parses an operand that starts with an identifier, or with `::`.
    fn name(&mut self) -> Outcome<ExprId>;

    /// Parses what follows the `.` after `base`.
    fn member(&mut self, base: ExprId) -> Outcome<ExprId> {
        let parser = self.parser();
        let (name, _) = parser.identifier()?;
        Ok(parser.push(Expr::Member(base, name), parser.ast.span(base)))
    }

    /// At a `(`, parses a cast and its operand, if that is what follows.
    fn cast(&mut self) -> Outcome<Option<ExprId>> {
        Ok(None)
    }

    /// At a `[` that starts a statement, parses the attributes there.
    fn statement_attributes(&mut self) -> Outcome<Hint>;

    /// Parses a local declaration with its `;`, if one starts here.
    fn declaration(&mut self) -> Outcome<Option<DeclId>>;

    /// Parses `type name = value` as a condition, if that starts here, and gives an expression for the name.
    fn condition_declaration(&mut self) -> Outcome<Option<(DeclId, ExprId)>>;

    /// Parses something in a scope of its own, for a language whose parser tracks names.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        parse(self)
    }
}

/// A position in the tokens, and the tree so far.
pub struct Parser<'a> {
    /// The tree.
    pub ast: Ast,
    /// The names.
    pub names: &'a mut Names,
    /// Where errors go once the parser has recovered from them.
    pub diagnostics: &'a mut Diagnostics,
    /// The tokens, of which the last is [`TokenKind::End`].
    pub tokens: &'a mut [Token],
    /// The index of the next token.
    pub at: usize,
    /// Whether `>` closes template arguments here, and so is no operator.
    pub in_angles: bool,
    expression_depth: usize,
    statement_depth: usize,
    open_exprs: Vec<ExprId>,
    open_stmts: Vec<StmtId>,
}

impl<'a> Parser<'a> {
    /// A parser at the first of `tokens`.
    pub fn new(tokens: &'a mut [Token], names: &'a mut Names, diagnostics: &'a mut Diagnostics) -> Self {
        let ast = Ast {
            exprs: polyshade_base::Arena::with_capacity(tokens.len() * 2 / 3),
            stmts: polyshade_base::Arena::with_capacity(tokens.len() / 8),
            expr_lists: Vec::with_capacity(tokens.len() / 8),
            stmt_lists: Vec::with_capacity(tokens.len() / 8),
        };
        let (open_exprs, open_stmts) = (Vec::with_capacity(32), Vec::with_capacity(64));
        let (expression_depth, statement_depth) = (0, 0);
        Self {
            ast,
            names,
            diagnostics,
            tokens,
            at: 0,
            in_angles: false,
            expression_depth,
            statement_depth,
            open_exprs,
            open_stmts,
        }
    }

    /// The next token.
    #[inline]
    pub fn token(&self) -> Token {
        self.tokens[self.at]
    }

    /// The kind of the next token.
    #[inline]
    pub fn kind(&self) -> TokenKind {
        self.tokens[self.at].kind
    }

    /// The kind of the token at `index`, which may be past the end.
    #[inline]
    pub fn kind_at(&self, index: usize) -> TokenKind {
        self.tokens.get(index).map_or(TokenKind::End, |token| token.kind)
    }

    /// The span of the next token.
    #[inline]
    pub fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// The span from `start` to the last token taken, where that makes sense across macros and files.
    #[inline]
    pub fn span_from(&self, start: Span) -> Span {
        Span { start: start.start, end: self.tokens[self.at.saturating_sub(1)].span.end.max(start.end) }
    }

    /// Takes the next token, unless it is the end.
    #[inline]
    pub fn advance(&mut self) -> Token {
        let token = self.token();
        if token.kind != TokenKind::End {
            self.at += 1;
        }
        token
    }

    /// Takes the next token if it is `kind`.
    #[inline]
    pub fn eat(&mut self, kind: TokenKind) -> bool {
        if self.kind() == kind {
            self.at += 1;
            return true;
        }
        false
    }

    /// Takes the next token, which must be `kind`.
    #[inline]
    pub fn expect(&mut self, kind: TokenKind) -> Outcome<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    /// Takes an identifier.
    #[inline]
    pub fn identifier(&mut self) -> Outcome<(Name, Span)> {
        let Token { name, span, .. } = self.token();
        if self.eat(TokenKind::Identifier) { Ok((name, span)) } else { Err(self.expected("a name")) }
    }

    #[cold]
    fn missing(&self, kind: TokenKind) -> Failure {
        if kind == TokenKind::Semicolon && self.token().starts_line && self.at > 0 {
            return Failure::new(self.tokens[self.at - 1].span, "expected `;` after this");
        }
        self.expected(&format!("`{}`", kind.spelling()))
    }

    /// The error that `what` should have come next.
    #[cold]
    pub fn expected(&self, what: &str) -> Failure {
        let token = self.token();
        let found = match token.kind {
            TokenKind::End => "the end of the file".to_owned(),
            _ => format!(
                "`{}`",
                token.text(self.names).chars().take(40).flat_map(char::escape_debug).collect::<String>()
            ),
        };
        Failure::new(token.span, format!("expected {what}, found {found}"))
    }

    /// Adds an expression that runs from `start` to the last token taken.
    #[inline(always)]
    pub fn push(&mut self, expr: Expr, start: Span) -> ExprId {
        let of = |expr: ExprId| (self.ast.exprs[expr].may_write, self.ast.exprs[expr].may_fault);
        let either = |a: (bool, bool), b: (bool, bool)| (a.0 | b.0, a.1 | b.1);
        let (may_write, may_fault) = match expr {
            Expr::Unary(_, operand) | Expr::Member(operand, _) | Expr::Cast(_, operand) => of(operand),
            Expr::Binary(op, left, right) => {
                either(either(of(left), of(right)), (false, matches!(op, BinaryOp::Divide | BinaryOp::Remainder)))
            }
            Expr::Index(base, index) => (either(of(base), of(index)).0, true),
            Expr::Conditional(condition, first, second) => either(of(condition), either(of(first), of(second))),
            Expr::Step { .. } | Expr::Assign(..) | Expr::Call(..) | Expr::Initializers(_) => (true, true),
            _ => (false, false),
        };
        let span = self.span_from(start);
        self.ast.exprs.push(ExprNode { expr, span, may_write, may_fault })
    }

    /// Adds a statement.
    #[inline]
    pub fn push_stmt(&mut self, stmt: Stmt, span: Span) -> StmtId {
        self.ast.stmts.push((stmt, span))
    }

    /// Adds a list of expressions.
    pub fn list(&mut self, items: impl IntoIterator<Item = ExprId>) -> List<ExprId> {
        List::append(&mut self.ast.expr_lists, items)
    }

    /// Counts one more level of expressions. [`nested`] is the usual way.
    #[inline]
    pub fn deepen(&mut self) -> Outcome<()> {
        self.expression_depth += 1;
        if self.expression_depth > limits::EXPRESSION_DEPTH {
            return Err(self.too_deep("expression", limits::EXPRESSION_DEPTH));
        }
        Ok(())
    }

    /// Gives up on the rest of the source, in which every enclosing level would find errors too.
    #[cold]
    fn too_deep(&mut self, what: &str, limit: usize) -> Failure {
        Failure::new(self.span(), format!("this {what} nests deeper than the limit of {limit}"))
            .report(self.diagnostics);
        self.at = self.tokens.len() - 1;
        Failure::REPORTED
    }

    /// Reports `failure`, and skips to the end of the statement or declaration that started at the token `start`.
    #[cold]
    pub fn recover(&mut self, failure: Failure, start: usize) {
        failure.report(self.diagnostics);
        self.in_angles = false;
        if self.diagnostics.is_full() {
            self.at = self.tokens.len() - 1;
        }
        let braces = |token: &Token| {
            i64::from(token.kind == TokenKind::OpenBrace) - i64::from(token.kind == TokenKind::CloseBrace)
        };
        let mut depth: i64 = self.tokens[start..self.at].iter().map(braces).sum();
        while self.kind() != TokenKind::End && (self.kind() != TokenKind::CloseBrace || depth > 0 || self.at == start) {
            let token = self.advance();
            depth += braces(&token);
            if depth <= 0 && matches!(token.kind, TokenKind::Semicolon | TokenKind::CloseBrace) {
                break;
            }
        }
    }

    /// Takes a `}`, which is not missed if the file ended in an earlier error.
    pub fn close_brace(&mut self) -> Outcome<()> {
        if self.kind() == TokenKind::End && self.diagnostics.has_errors() {
            return Err(Failure::REPORTED);
        }
        self.expect(TokenKind::CloseBrace)
    }

    /// Skips from an opening bracket of any kind to just after the one that closes it.
    pub fn skip_group(&mut self) -> Outcome<()> {
        use TokenKind::{CloseBrace, CloseBracket, CloseParen, End, OpenBrace, OpenBracket, OpenParen};
        let (start, mut depth) = (self.span(), 0usize);
        loop {
            match self.advance().kind {
                OpenBrace | OpenBracket | OpenParen => depth += 1,
                CloseBrace | CloseBracket | CloseParen if depth <= 1 => return Ok(()),
                CloseBrace | CloseBracket | CloseParen => depth -= 1,
                End => bail!(start, "this is never closed"),
                _ => {}
            }
        }
    }
}

/// Parses one level deeper in an expression or a type.
#[inline]
pub fn nested<'a, G: Grammar<'a>, T>(grammar: &mut G, parse: impl FnOnce(&mut G) -> Outcome<T>) -> Outcome<T> {
    let depth = grammar.parser().expression_depth;
    let result = grammar.parser().deepen().and_then(|()| parse(grammar));
    grammar.parser().expression_depth = depth;
    result
}

/// Parses one level deeper in statements or declarations.
#[inline]
pub fn nested_statement<'a, G: Grammar<'a>, T>(
    grammar: &mut G,
    parse: impl FnOnce(&mut G) -> Outcome<T>,
) -> Outcome<T> {
    let parser = grammar.parser();
    if parser.statement_depth >= limits::STATEMENT_DEPTH {
        return Err(parser.too_deep("statement", limits::STATEMENT_DEPTH));
    }
    parser.statement_depth += 1;
    let result = parse(grammar);
    grammar.parser().statement_depth -= 1;
    result
}
