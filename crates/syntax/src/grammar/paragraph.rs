//! The head of a module and its paragraphs.

use chumsky::prelude::*;

use super::operators::multiplicity;
use super::*;
use crate::ast::{Function, Header, Ident, Macro, ModuleParameter, Open, ParagraphKind, Parents, Sig};
use crate::lexer::string_value;
use crate::{Diagnostic, Kind, kind_at};

pub fn header<'a>() -> Part<'a, Header> {
    let parameter = flag(Kind::Exactly).then(name()).map(|(is_exact, name)| ModuleParameter { name, is_exact });
    group((token(Kind::Module), path(), optional_brackets(parameter.boxed())))
        .map(|(_, name, parameters)| Header { name, parameters })
        .boxed()
}

pub fn open<'a>() -> Part<'a, Open> {
    let alias = token(Kind::As).ignore_then(name());
    group((flag(Kind::Private), token_if("", |tokens| tokens[0].kind == Kind::Open), path()))
        .then(optional_brackets(path()))
        .then(alias.or_not())
        .map(|(((is_private, _, path), arguments), alias)| Open { path, arguments, alias, is_private })
        .boxed()
}

/// Whether an Alloy paragraph starts here, for [`recovering`].
pub fn starts_paragraph(tokens: &[Token]) -> bool {
    match kind_at(tokens, 0) {
        Kind::Sig | Kind::Enum | Kind::Fact | Kind::Assert | Kind::Pred | Kind::Fun => true,
        Kind::Run | Kind::Check | Kind::Let => true,
        kind => is_qualifier(kind) && kind_at(tokens, 1) == Kind::Sig,
    }
}

pub(super) fn preamble<'a>() -> Part<'a, Module> {
    let header = ahead(|tokens| kind_at(tokens, 0) == Kind::Module).ignore_then(header());
    let opens = open().repeated().collect::<Vec<_>>().boxed();
    group((opens.clone(), header.or_not(), opens))
        .map(|(above, header, below)| Module { header, opens: [above, below].concat(), ..Module::default() })
        .boxed()
}

pub(super) fn parameters<'a>(decl: &Part<'a, Decl>) -> Part<'a, Vec<Decl>> {
    brackets_or_parentheses(comma_list(decl.clone()))
}

pub(super) fn paragraph<'a>(grammar: &Grammar<'a>) -> Part<'a, Paragraph> {
    let constants = between(Kind::LeftBrace, comma_list(name()), Kind::RightBrace);
    let enumeration = token(Kind::Enum)
        .ignore_then(name())
        .then(constants)
        .map(|(name, constants)| ParagraphKind::Enum { name, constants });
    let string = token(Kind::Str).map(|token| Ident::new(string_value(token.text).unwrap_or_default(), token.span));
    let titled = name().or(string).or_not().then(grammar.block.clone()).boxed();
    let kinds = [
        function(grammar),
        sig(grammar),
        token(Kind::Fact).ignore_then(titled.clone()).map(|(name, body)| ParagraphKind::Fact { name, body }).boxed(),
        token(Kind::Assert).ignore_then(titled).map(|(name, body)| ParagraphKind::Assert { name, body }).boxed(),
        command(grammar).map(ParagraphKind::Command).boxed(),
        enumeration.boxed(),
        macro_definition(grammar),
    ];
    let paragraph = flag(Kind::Private).ignore_then(choice(kinds)).map_with(|kind, extra| {
        let tokens: Tokens = extra.slice();
        let is_private =
            tokens.iter().take_while(|token| is_qualifier(token.kind)).any(|token| token.kind == Kind::Private);
        Paragraph { kind, span: span_of(tokens), is_private, comment: None }
    });
    expecting("a paragraph such as `sig`, `fact`, `pred` or `run`", paragraph.boxed())
}

fn is_qualifier(kind: Kind) -> bool {
    matches!(kind, Kind::Abstract | Kind::Var | Kind::Private | Kind::One | Kind::Lone | Kind::Some)
}

fn sig<'a>(grammar: &Grammar<'a>) -> Part<'a, ParagraphKind> {
    let union = path().separated_by(token(Kind::Plus)).at_least(1).collect().boxed();
    let parents = choice([
        token(Kind::Extends).ignore_then(path()).map(Parents::Extends).boxed(),
        token(Kind::In).ignore_then(union.clone()).map(Parents::In).boxed(),
        token(Kind::Equal).ignore_then(union).map(Parents::Equal).boxed(),
    ]);
    let qualifiers = token_if("", |tokens| is_qualifier(tokens[0].kind)).repeated().to_slice();
    let fields = between(Kind::LeftBrace, comma_list(grammar.decl.clone()), Kind::RightBrace);
    let fact = ahead(|tokens| kind_at(tokens, 0) == Kind::LeftBrace).ignore_then(grammar.block.clone());
    group((qualifiers.then_ignore(token(Kind::Sig)), names(), parents.or_not(), fields, fact.or_not()))
        .map_with(|(qualifiers, names, parents, fields, fact), extra| {
            let qualifiers: Tokens = qualifiers;
            let has = |kind| qualifiers.iter().any(|token| token.kind == kind);
            let mut multiplicities = qualifiers.iter().filter_map(|token| multiplicity(token.kind));
            let multiplicity = multiplicities.next();
            if multiplicities.next().is_some() {
                let error = Diagnostic::error(span_of(qualifiers), "a signature has at most one multiplicity");
                extra.state().diagnostics.push(error);
            }
            let (is_abstract, is_var, parents) = (has(Kind::Abstract), has(Kind::Var), parents.unwrap_or_default());
            ParagraphKind::Sig(Sig { names, multiplicity, is_abstract, is_var, parents, fields, fact })
        })
        .boxed()
}

fn function<'a>(grammar: &Grammar<'a>) -> Part<'a, ParagraphKind> {
    let receiver = path().then_ignore(token_if("", |tokens| tokens[0].kind == Kind::Dot));
    let head = group((receiver.or_not(), name(), grammar.parameters.clone().or_not()))
        .map(|(receiver, name, parameters)| {
            let this = receiver.map(|sig| Decl::new(vec![Ident::new("this", sig.span)], Expr::name(sig)));
            (name, this.into_iter().chain(parameters.unwrap_or_default()).collect())
        })
        .boxed();
    let pred = token(Kind::Pred).ignore_then(head.clone()).map(|head| (head, None));
    let fun = token(Kind::Fun).ignore_then(head).then(token(Kind::Colon).ignore_then(grammar.expr.clone()).map(Some));
    (pred.or(fun).then(grammar.block.clone()))
        .map(|(((name, parameters), result), body)| {
            ParagraphKind::Function(Function { name, parameters, result, body })
        })
        .boxed()
}

fn macro_definition<'a>(grammar: &Grammar<'a>) -> Part<'a, ParagraphKind> {
    let body = token(Kind::Equal).ignore_then(grammar.expr.clone()).or(grammar.block.clone());
    group((token(Kind::Let), name(), brackets_or_parentheses(comma_list(name())).or_not(), body))
        .map(|(_, name, parameters, body)| {
            ParagraphKind::Macro(Macro { name, parameters: parameters.unwrap_or_default(), body })
        })
        .boxed()
}

fn brackets_or_parentheses<'a, T: 'a>(inner: Part<'a, T>) -> Part<'a, T> {
    between(Kind::LeftBracket, inner.clone(), Kind::RightBracket)
        .or(between(Kind::LeftParen, inner, Kind::RightParen))
        .boxed()
}

fn optional_brackets<'a, T: 'a>(item: Part<'a, T>) -> Part<'a, Vec<T>> {
    between(Kind::LeftBracket, comma_list(item), Kind::RightBracket).or_not().map(Option::unwrap_or_default).boxed()
}
