//! `quasiquote`. A part without an unquote stays one constant, and a list becomes one flat call.

use super::keyword::{Keyword, Use};
use super::limits::too_deep;
use super::syntax::{Form, Syntax};
use super::{Expander, Result, syntax_error};
use crate::core::Expr;
use crate::source::Position;

/// What an item of a list or a vector contributes.
enum Piece<'a> {
    Literal(&'a Syntax),
    One(Expr),
    Spliced(Expr),
}

impl Expander<'_> {
    pub(super) fn quasiquote(&mut self, form: Use) -> Result<Expr> {
        let [template] = form.operands()? else {
            return form.malformed();
        };
        match self.template(template, 1)? {
            Some(expr) => Ok(expr),
            None => self.quotation(template),
        }
    }

    /// The keyword and the operand, if these items are `(unquote x)` or the like.
    fn quotation_mark<'a>(&self, items: &'a [Syntax]) -> Option<(Keyword, &'a Syntax)> {
        let [head, operand] = items else { return None };
        [
            Keyword::Unquote,
            Keyword::UnquoteSplicing,
            Keyword::Quasiquote,
        ]
        .into_iter()
        .find(|&keyword| self.is_keyword(head, keyword))
        .map(|keyword| (keyword, operand))
    }

    /// The expression that builds a template within `depth` backquotes, unless it is a constant.
    fn template(&mut self, template: &Syntax, depth: usize) -> Result<Option<Expr>> {
        let position = template.position;
        self.nested(1, position, |this| match &template.form {
            _ if template.is_unconverted() => Err(too_deep(position)),
            Form::Identifier(_) | Form::Constant(_) => Ok(None),
            Form::Vector(vector) => {
                let pieces = this.pieces(&vector.items, depth)?;
                let list = this.assemble(pieces, None, position)?;
                Ok(list.map(|list| this.system_call("list->vector", vec![list], position)))
            }
            Form::List(_) => this.list_template(template, depth),
        })
    }

    fn list_template(&mut self, template: &Syntax, depth: usize) -> Result<Option<Expr>> {
        let position = template.position;
        let (items, tail) = template.parts();
        let last_two = items.len().saturating_sub(2);
        let mark = self.quotation_mark(&items[last_two..]);
        let dotted;
        let is_comma = tail.is_none() && self.comma(items).is_some();
        let (pieces, tail) = match mark.filter(|_| tail.is_none()) {
            _ if is_comma && depth > 1 => (self.pieces(items, depth - 1)?, None),
            None => (self.pieces(items, depth)?, tail),
            // `(a . ,b)` was read as `(a unquote b)`.
            Some(_) if last_two > 0 => {
                dotted = Syntax::list(&items[last_two..], items[last_two].position);
                (self.pieces(&items[..last_two], depth)?, Some(&dotted))
            }
            Some((Keyword::Quasiquote, _)) => (self.pieces(items, depth + 1)?, None),
            Some((Keyword::Unquote, operand)) => return self.expression(operand).map(Some),
            Some(_) => {
                let message = "unquote-splicing: ,@ is allowed only as an item of a list or vector";
                return Err(syntax_error(position, message));
            }
        };
        let tail = tail.map(|tail| self.piece(tail, depth)).transpose()?;
        self.assemble(pieces, tail, position)
    }

    fn piece<'a>(&mut self, template: &'a Syntax, depth: usize) -> Result<Piece<'a>> {
        let expr = self.template(template, depth)?;
        Ok(expr.map_or(Piece::Literal(template), Piece::One))
    }

    fn pieces<'a>(&mut self, items: &'a [Syntax], depth: usize) -> Result<Vec<Piece<'a>>> {
        let mut pieces = Vec::with_capacity(items.len());
        for item in items {
            // R6RS gives a comma any number of operands, where it is an item.
            match self
                .comma(item.items().unwrap_or_default())
                .filter(|_| depth == 1)
            {
                Some((keyword, operands)) => {
                    for operand in operands {
                        pieces.push(match keyword {
                            Keyword::Unquote => Piece::One(self.expression(operand)?),
                            _ => Piece::Spliced(self.expression(operand)?),
                        });
                    }
                    if operands.is_empty() {
                        let nothing = Syntax::list([], item.position);
                        pieces.push(Piece::Spliced(self.quotation(&nothing)?));
                    }
                }
                None => pieces.push(self.piece(item, depth)?),
            }
        }
        Ok(pieces)
    }

    /// The keyword and the operands, if these items are `(unquote x ...)` or the like.
    fn comma<'a>(&mut self, items: &'a [Syntax]) -> Option<(Keyword, &'a [Syntax])> {
        let (head, operands) = items.split_first()?;
        let keywords = [Keyword::Unquote, Keyword::UnquoteSplicing].into_iter();
        // Outside R6RS, `(unquote)` may be the head of a clause of `case`.
        let is_allowed = !operands.is_empty() || self.namespace().is_r6rs();
        let mut keywords = keywords.filter(|_| is_allowed);
        Some((
            keywords.find(|&keyword| self.is_keyword(head, keyword))?,
            operands,
        ))
    }

    /// The expression that joins pieces into a list, unless they are all literal.
    fn assemble(
        &mut self,
        mut pieces: Vec<Piece>,
        tail: Option<Piece>,
        position: Position,
    ) -> Result<Option<Expr>> {
        let mut rest = match tail {
            Some(Piece::One(expr) | Piece::Spliced(expr)) => Some(expr),
            literal => {
                let mut suffix = Vec::new();
                while let Some(&Piece::Literal(item)) = pieces.last() {
                    suffix.push(item.clone());
                    pieces.pop();
                }
                if pieces.is_empty() {
                    return Ok(None);
                }
                suffix.reverse();
                let tail = match literal {
                    Some(Piece::Literal(tail)) => Some(tail.clone()),
                    _ => None,
                };
                let is_null = suffix.is_empty() && tail.is_none();
                let suffix = Syntax::dotted(suffix, tail, position);
                (!is_null).then(|| self.quotation(&suffix)).transpose()?
            }
        };
        // The operands of one `append`, and the single items since the last of them.
        let (mut lists, mut run) = (Vec::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Literal(item) => run.push(self.quotation(item)?),
                Piece::One(expr) => run.push(expr),
                Piece::Spliced(expr) => {
                    lists.extend(self.prepend(std::mem::take(&mut run), None, position));
                    lists.push(expr);
                }
            }
        }
        rest = self.prepend(run, rest, position);
        lists.extend(rest);
        Ok(match lists.len() {
            1 => lists.pop(),
            _ => Some(self.system_call("append", lists, position)),
        })
    }

    /// Puts items in front of a list, where `None` is the empty one.
    fn prepend(&mut self, mut items: Vec<Expr>, rest: Option<Expr>, at: Position) -> Option<Expr> {
        let builder = match (items.len(), &rest) {
            (0, _) => return rest,
            (_, None) => "list",
            (1, Some(_)) => "cons",
            (_, Some(_)) => "list*",
        };
        items.extend(rest);
        Some(self.system_call(builder, items, at))
    }
}
