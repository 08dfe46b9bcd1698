//! Statements.

use smallvec::SmallVec;

use super::{Grammar, conditional, expression, nested_statement};
use crate::ast::{Condition, ExprId, Hint, List, Stmt, StmtId};
use crate::{Outcome, TokenKind};

/// Parses `{ statements }`, reporting the errors in each statement and going on with the next.
pub fn block<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<List<StmtId>> {
    grammar.parser().expect(TokenKind::OpenBrace)?;
    let floor = grammar.parser().open_stmts.len();
    grammar.scoped(|grammar| {
        while !matches!(grammar.parser().kind(), TokenKind::CloseBrace | TokenKind::End) {
            let start = grammar.parser().at;
            match statement(grammar) {
                Ok(statement) => grammar.parser().open_stmts.push(statement),
                Err(failure) => grammar.parser().recover(failure, start),
            }
        }
    });
    let parser = grammar.parser();
    let statements = List::append(&mut parser.ast.stmt_lists, parser.open_stmts.drain(floor..));
    parser.close_brace().map(|()| statements)
}

/// Parses one statement.
pub fn statement<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<StmtId> {
    let hint = hint(grammar)?;
    let token = grammar.parser().token();
    let stmt = match token.kind {
        TokenKind::OpenBrace => Stmt::Block(nested_statement(grammar, block)?),
        TokenKind::If => return nested_statement(grammar, |grammar| grammar.scoped(|grammar| if_chain(grammar, hint))),
        TokenKind::For | TokenKind::While | TokenKind::Do | TokenKind::Switch => {
            grammar.parser().advance();
            nested_statement(grammar, |grammar| grammar.scoped(|grammar| compound(grammar, token.kind, hint)))?
        }
        TokenKind::Case | TokenKind::Default => {
            grammar.parser().advance();
            let value = if token.kind == TokenKind::Case { Some(conditional(grammar)?) } else { None };
            grammar.parser().expect(TokenKind::Colon)?;
            Stmt::Label(value)
        }
        TokenKind::Return => {
            grammar.parser().advance();
            Stmt::Return(optional_expression(grammar, TokenKind::Semicolon)?)
        }
        TokenKind::Break => jump(grammar, Stmt::Break)?,
        TokenKind::Continue => jump(grammar, Stmt::Continue)?,
        TokenKind::Discard => jump(grammar, Stmt::Discard)?,
        _ => simple(grammar)?,
    };
    Ok(grammar.parser().push_stmt(stmt, token.span))
}

fn hint<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<Hint> {
    if grammar.parser().kind() == TokenKind::OpenBracket { grammar.statement_attributes() } else { Ok(Hint::None) }
}

fn jump<'a>(grammar: &mut impl Grammar<'a>, stmt: Stmt) -> Outcome<Stmt> {
    grammar.parser().advance();
    grammar.parser().expect(TokenKind::Semicolon).map(|()| stmt)
}

/// A declaration, an expression or nothing, and its `;`.
fn simple<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<Stmt> {
    Ok(match grammar.declaration()? {
        Some(declaration) => Stmt::Declaration(declaration),
        None => optional_expression(grammar, TokenKind::Semicolon)?.map_or(Stmt::Empty, Stmt::Expression),
    })
}

fn optional_expression<'a>(grammar: &mut impl Grammar<'a>, end: TokenKind) -> Outcome<Option<ExprId>> {
    let value = if grammar.parser().kind() == end { None } else { Some(expression(grammar)?) };
    grammar.parser().expect(end).map(|()| value)
}

fn condition<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<Condition> {
    Ok(match grammar.condition_declaration()? {
        Some((declaration, value)) => Condition { declaration: Some(declaration), value },
        None => Condition { declaration: None, value: expression(grammar)? },
    })
}

fn parenthesized<'a, G: Grammar<'a>, T>(grammar: &mut G, parse: impl FnOnce(&mut G) -> Outcome<T>) -> Outcome<T> {
    grammar.parser().expect(TokenKind::OpenParen)?;
    let contents = parse(grammar)?;
    grammar.parser().expect(TokenKind::CloseParen).map(|()| contents)
}

/// The body of an `if` or a loop, whose braces are no further level.
fn body<'a>(grammar: &mut impl Grammar<'a>) -> Outcome<StmtId> {
    let token = grammar.parser().token();
    if token.kind != TokenKind::OpenBrace {
        return statement(grammar);
    }
    let statements = block(grammar)?;
    Ok(grammar.parser().push_stmt(Stmt::Block(statements), token.span))
}

fn if_chain<'a>(grammar: &mut impl Grammar<'a>, mut hint: Hint) -> Outcome<StmtId> {
    let mut arms = SmallVec::<[_; 4]>::new();
    let mut reject = loop {
        let span = grammar.parser().advance().span;
        arms.push((span, hint, parenthesized(grammar, condition)?, body(grammar)?));
        if !grammar.parser().eat(TokenKind::Else) {
            break None;
        }
        let after_else = grammar.parser().at;
        hint = self::hint(grammar)?;
        if grammar.parser().kind() != TokenKind::If {
            grammar.parser().at = after_else;
            break Some(body(grammar)?);
        }
    };
    for (span, hint, condition, accept) in arms.into_iter().rev() {
        reject = Some(grammar.parser().push_stmt(Stmt::If { hint, condition, accept, reject }, span));
    }
    Ok(reject.expect("there is at least one arm"))
}

/// A loop or a `switch`, after its keyword.
fn compound<'a>(grammar: &mut impl Grammar<'a>, keyword: TokenKind, hint: Hint) -> Outcome<Stmt> {
    Ok(match keyword {
        TokenKind::For => {
            grammar.parser().expect(TokenKind::OpenParen)?;
            let span = grammar.parser().span();
            let start = simple(grammar)?;
            let start = Some(grammar.parser().push_stmt(start, span));
            let has_condition = grammar.parser().kind() != TokenKind::Semicolon;
            let condition = if has_condition { Some(condition(grammar)?) } else { None };
            grammar.parser().expect(TokenKind::Semicolon)?;
            let step = optional_expression(grammar, TokenKind::CloseParen)?;
            Stmt::For { hint, start, condition, step, body: body(grammar)? }
        }
        TokenKind::While => {
            let condition = Some(parenthesized(grammar, condition)?);
            Stmt::For { hint, start: None, condition, step: None, body: body(grammar)? }
        }
        TokenKind::Do => {
            let body = body(grammar)?;
            grammar.parser().expect(TokenKind::While)?;
            let condition = parenthesized(grammar, expression)?;
            grammar.parser().expect(TokenKind::Semicolon)?;
            Stmt::DoWhile { hint, body, condition }
        }
        _ => Stmt::Switch { hint, selector: parenthesized(grammar, condition)?, body: block(grammar)? },
    })
}
