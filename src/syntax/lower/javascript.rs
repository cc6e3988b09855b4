//! JavaScript and TypeScript.

use super::javascript_module::{export, import, require_as_import};
use super::raw::{into_block, returning};
use super::{Raw, jsx, literal};
use crate::syntax::{Kind, Language, Node};

/// Comments that matter with the rest of their line, and those that matter by themselves.
const SETTING_PRAGMAS: [&str; 4] = ["@jest-environment", "@vitest-environment", "@jsx", "@module-tag"];
const TYPE_PRAGMAS: [&str; 3] = ["@ts-nocheck", "@ts-ignore", "@ts-expect-error"];

pub fn pragma(comment: &str) -> Option<String> {
    if !comment.contains('@') {
        return None;
    }
    let pragmas = comment.trim_end_matches("*/").lines().filter_map(|line| {
        let setting = SETTING_PRAGMAS.iter().filter_map(|pragma| line.find(pragma)).min().map(|at| line[at..].trim());
        setting.or(TYPE_PRAGMAS.into_iter().find(|pragma| line.trim_start_matches(['/', '*', ' ']).starts_with(pragma)))
    });
    Some(pragmas.collect::<Vec<_>>().join("\n")).filter(|pragmas| !pragmas.is_empty())
}

pub fn lower(raw: &mut Raw) -> Option<Node> {
    Some(match raw.grammar {
        "identifier" | "type_identifier" | "this" | "super" | "import" => raw.leaf(Kind::Name, raw.source()),
        "property_identifier" => raw.leaf(Kind::Str, raw.source()),
        "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            raw.node(Kind::Pair, "", vec![raw.leaf(Kind::Str, raw.source()), raw.leaf(Kind::Name, raw.source())])
        }
        "number" if raw.field == Some("key") => raw.leaf(Kind::Str, literal::number(raw, Language::JavaScript).text),
        "number" => literal::number(raw, Language::JavaScript),
        "true" | "false" => raw.leaf(Kind::Bool, raw.grammar),
        "null" | "undefined" => raw.leaf(Kind::Null, raw.grammar),
        "string" if raw.parent == "jsx_attribute" => {
            raw.leaf(Kind::Str, jsx::attribute_value(literal::unquoted(raw.source())))
        }
        "string" => raw.leaf(Kind::Str, unescape(literal::unquoted(raw.source()))),
        "template_string" => template(raw),
        "template_substitution" => raw.without(&["${"]).unwrapped(),
        "regex_flags" => {
            let mut flags: Vec<_> = raw.source().chars().collect();
            flags.sort_unstable();
            raw.leaf(Kind::Other, String::from_iter(flags))
        }
        "parenthesized_expression" | "parenthesized_type" => raw.unwrapped(),
        "union_type" | "intersection_type" => alternatives(raw),
        "array" | "array_pattern" => array(raw),
        "object" | "object_pattern" => raw.all(Kind::Map, ""),
        "pair" | "pair_pattern" => raw.without(&[":"]).all(Kind::Pair, ""),
        "member_expression" => {
            let name = raw.take_text("property");
            raw.without(&["."]).all(Kind::Member, name)
        }
        "nested_type_identifier" => {
            let name = raw.take_text("name");
            raw.without(&["."]).all(Kind::Member, name)
        }
        "subscript_expression" => {
            let head = [raw.take("object")?, raw.take("index")?];
            raw.build(Kind::Index, "", head)
        }
        "call_expression" => call(raw)?,
        // The parser was given `new` for the `await` of a call with type arguments.
        "new_expression" if raw.source().starts_with("await") => {
            let callee = callee(raw, "constructor")?;
            raw.without(&["new"]).call("", callee).inside(Kind::Unary, "await")
        }
        "new_expression" => {
            let callee = callee(raw, "constructor")?;
            raw.without(&["new"]).call("new", callee)
        }
        "binary_expression" => lean_left(raw.operation(Kind::Binary)),
        "unary_expression" | "await_expression" | "spread_element" | "rest_pattern" => {
            let operator = raw.parts.first_mut()?.take().text;
            raw.unary(&operator)
        }
        "ternary_expression" => raw.without(&["?", ":"]).all(Kind::If, "?"),
        "assignment_expression" => raw.without(&["="]).all(Kind::Assign, "="),
        "augmented_assignment_expression" => raw.operation(Kind::Assign),
        "jsx_element" => jsx::element(raw),
        "jsx_expression" if raw.parent == "jsx_element" => jsx::expression(raw),
        _ => declaration(raw)?,
    })
}

fn declaration(raw: &mut Raw) -> Option<Node> {
    Some(match raw.grammar {
        "function_declaration"
        | "function_expression"
        | "generator_function"
        | "generator_function_declaration"
        | "arrow_function"
        | "method_definition" => function(raw)?,
        "formal_parameters" => raw.parameters(),
        "required_parameter" | "optional_parameter" => {
            let pattern = raw.take("pattern").or_else(|| raw.take("name"))?;
            raw.without(&["="]).parameter(pattern)
        }
        "assignment_pattern" if raw.parent == "formal_parameters" => {
            let pattern = raw.take("left")?;
            raw.without(&["="]).parameter(pattern)
        }
        "class" | "class_declaration" | "abstract_class_declaration" if !raw.parts.is_empty() => {
            let (name, decorators) = (raw.take_text("name"), raw.take_all(|part| part.grammar == "decorator"));
            let bases = raw.take_kind("class_heritage").map(|heritage| heritage.children).unwrap_or_default();
            let bases = bases
                .into_iter()
                .flat_map(|base| if base.text == "extends_clause" { base.children } else { vec![base] });
            raw.without(&["class"]).class(
                name,
                decorators,
                bases.filter(|base| !base.is(Kind::Other, "extends")).collect(),
            )
        }
        "decorator" => raw.without(&["@"]).unwrapped(),
        "variable_declarator" => {
            let sides = [raw.take("name"), raw.take("value")];
            raw.without(&["="]).build(Kind::Assign, "", sides.into_iter().flatten())
        }
        "lexical_declaration" | "variable_declaration" => variables(raw)?,
        "import_statement" => import(raw),
        "export_statement" => export(raw),
        _ => statement(raw)?,
    })
}

fn statement(raw: &mut Raw) -> Option<Node> {
    Some(match raw.grammar {
        "program" => raw.block_with(|statements| statements.into_iter().map(require_as_import).collect()),
        "statement_block" | "class_body" => raw.block(),
        // In a loop's header it tells the condition from the other two places.
        "empty_statement" if raw.parent == "for_statement" && raw.field != Some("body") => raw.other(),
        "empty_statement" | "hash_bang_line" => raw.several(Vec::new()),
        "expression_statement" => raw.unwrapped(),
        "return_statement" => raw.without(&["return"]).all(Kind::Return, ""),
        "throw_statement" => raw.without(&["throw"]).all(Kind::Throw, ""),
        "if_statement" => raw.branch()?,
        "else_clause" => into_block(raw.without(&["else"]).unwrapped()),
        "try_statement" => raw.without(&["try"]).all(Kind::Try, ""),
        "for_in_statement" => {
            let head = [raw.take("left")?, raw.take("right")?, raw.take_block("body")];
            raw.without(&["for"]).build(Kind::Loop, "for", head)
        }
        "for_statement" | "while_statement" | "do_statement" => {
            let body = raw.take_block("body");
            let word = if raw.grammar == "for_statement" { "for" } else { "while" };
            raw.without(&["for", "while"]).all(Kind::Loop, word).edited(|header| header.push(body))
        }
        "switch_statement" => {
            let (subject, cases) = (raw.take("value")?, raw.take("body")?.children);
            raw.without(&["switch"]).build(Kind::Switch, "", std::iter::once(subject).chain(cases))
        }
        "switch_case" | "switch_default" => {
            let patterns = raw.take_all(|part| part.field == Some("value"));
            let children = vec![raw.node(Kind::List, "list", patterns), raw.without(&["case", "default", ":"]).block()];
            raw.node(Kind::Case, "", children)
        }
        _ => raw.other(),
    })
}

fn unescape(content: &str) -> String {
    literal::unescape(content, Language::JavaScript, false)
}

/// A tag sees the text as it is written, and each piece of it, empty or not.
fn template(raw: &mut Raw) -> Node {
    let (content, is_tagged) = (raw.span.start + 1..raw.span.end - 1, raw.field == Some("arguments"));
    let pieces =
        literal::pieces(raw, content, "template_substitution", if is_tagged { literal::verbatim } else { unescape });
    if is_tagged { raw.node(Kind::Template, "tagged", pieces) } else { literal::template(raw, pieces, "") }
}

fn callee(raw: &mut Raw, field: &str) -> Option<Node> {
    let callee = raw.take(field)?;
    // They go on the callee, where they cannot be taken for arguments.
    let extras = raw.take_all(|part| matches!(part.grammar, "type_arguments" | "optional_chain" | "?."));
    Some(match callee.kind {
        _ if extras.is_empty() => callee,
        Kind::Name | Kind::Member => callee.edited(|children| children.extend(extras)),
        _ => callee.inside(Kind::Other, "callee").edited(|children| children.extend(extras)),
    })
}

fn call(raw: &mut Raw) -> Option<Node> {
    let callee = callee(raw, "function")?;
    let Some(mut template) = raw.take_kind("template_string") else { return Some(raw.call("", callee)) };
    if callee.is(Kind::Member, "each") {
        // Prettier lines up the columns of a table.
        template = template.edited(|pieces| {
            for piece in pieces.iter_mut().step_by(2) {
                *piece = piece.recast(Kind::Str, piece.text.split_whitespace().collect::<String>(), Vec::new());
            }
        });
    }
    Some(raw.build(Kind::Call, "", [callee, template]))
}

/// Prettier turns `a && (b && c)` into `a && b && c`.
fn lean_left(mut node: Node) -> Node {
    let nests = |right: &mut Node| right.is(Kind::Binary, &node.text) && right.children.len() == 2;
    if matches!(node.text.as_str(), "&&" | "||" | "??")
        && node.children.len() == 2
        && let Some(mut right) = node.children.pop_if(nests)
    {
        let last = right.children.split_off(1);
        let left = lean_left(node.edited(|children| children.append(&mut right.children)));
        return left.inside(Kind::Binary, &right.text).edited(|children| children.extend(last));
    }
    node
}

/// One flat list, since Prettier adds a leading `|` and drops parentheses.
fn alternatives(raw: &mut Raw) -> Node {
    let grammar = raw.grammar;
    let mut members = Vec::new();
    for member in raw.without(&["|", "&"]).rest() {
        if member.is(Kind::Other, grammar) { members.extend(member.children) } else { members.push(member) }
    }
    if members.len() == 1 { members.remove(0) } else { raw.node(Kind::Other, grammar, members) }
}

/// A comma with nothing before it is a hole.
fn array(raw: &mut Raw) -> Node {
    let mut elements = Vec::new();
    let mut awaits_element = true;
    for part in raw.parts.iter_mut().skip(1) {
        let is_comma = part.grammar == ",";
        if part.is_significant() || is_comma && awaits_element {
            elements.push(part.take());
        }
        awaits_element = is_comma;
    }
    raw.node(Kind::List, "list", elements)
}

fn function(raw: &mut Raw) -> Option<Node> {
    let is_block = raw.has("statement_block");
    let outer = raw.parts.last()?.span.clone();
    let mut body = raw.take("body")?;
    if !is_block {
        body = returning(body);
        body.span = outer;
    }
    let decorators = raw.take_all(|part| part.grammar == "decorator");
    let key = raw.parts.iter().find(|part| part.field == Some("name")).and_then(|part| part.node.clone());
    let mut function = raw.without(&["function"]).function(decorators, body);
    if let Some(computed) = key.as_ref().filter(|key| !key.children.is_empty()) {
        function = function.edited(|children| children.push(computed.clone()));
    }
    Some(match key {
        Some(key) if raw.parent == "object" && raw.grammar == "method_definition" => {
            raw.node(Kind::Pair, "", vec![key, function])
        }
        _ => function,
    })
}

fn variables(raw: &mut Raw) -> Option<Node> {
    let word = raw.parts.first_mut()?.take().text;
    let mut declared = raw.rest();
    if let [only] = &mut declared[..] {
        only.span = raw.span.start..only.span.end;
    }
    let declared = declared.into_iter().map(|node| match node.kind {
        Kind::Assign => Node::new(Kind::Assign, word.clone(), node.children, node.span, node.line),
        _ => node,
    });
    let mut declared: Vec<_> = declared.collect();
    Some(if declared.len() == 1 { declared.remove(0) } else { raw.several(declared) })
}
