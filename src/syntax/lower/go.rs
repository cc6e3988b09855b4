//! Go.

use super::raw::{into_block, spliced};
use super::{Raw, literal};
use crate::syntax::imports::binding;
use crate::syntax::{Kind, Language, Node};

pub fn pragma(comment: &str) -> Option<String> {
    let content = comment.strip_prefix("//")?;
    let is_read =
        content.starts_with("go:") && !content.starts_with("go:generate") || content.trim_start().starts_with("+build");
    is_read.then(|| content.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn lower(raw: &mut Raw) -> Option<Node> {
    Some(match raw.grammar {
        "identifier" | "field_identifier" | "type_identifier" | "package_identifier" | "blank_identifier" | "iota" => {
            raw.leaf(Kind::Name, raw.source())
        }
        "int_literal" | "float_literal" | "imaginary_literal" => literal::number(raw, Language::Go),
        "true" | "false" => raw.leaf(Kind::Bool, raw.grammar),
        "nil" => raw.leaf(Kind::Null, "nil"),
        "interpreted_string_literal" => literal::string(raw, &unescaped(raw), ""),
        "rune_literal" => literal::string(raw, &unescaped(raw), "char"),
        "raw_string_literal" => literal::string(raw, &literal::unquoted(raw.source()).replace('\r', ""), ""),
        "parenthesized_expression" | "parenthesized_type" | "literal_element" => raw.unwrapped(),
        "expression_list" if raw.has(",") => raw.all(Kind::List, "tuple"),
        "expression_list" => raw.unwrapped(),
        "literal_value" => raw.all(if raw.has("keyed_element") { Kind::Map } else { Kind::List }, ""),
        "keyed_element" => raw.without(&[":"]).all(Kind::Pair, ""),
        "composite_literal" => composite(raw)?,
        "selector_expression" | "qualified_type" => {
            let name = raw.parts.last_mut()?.take().text;
            raw.without(&["."]).all(Kind::Member, name)
        }
        "index_expression" => raw.all(Kind::Index, ""),
        "call_expression" => {
            let callee = raw.take("function")?;
            raw.call("", callee)
        }
        "type_conversion_expression" => raw.all(Kind::Call, ""),
        "variadic_argument" => raw.without(&["..."]).unary("..."),
        "binary_expression" => raw.operation(Kind::Binary),
        "unary_expression" => {
            let operator = raw.take_text("operator");
            raw.unary(&operator)
        }
        "function_declaration" | "method_declaration" | "func_literal" => function(raw),
        "parameter_list" => raw.parameters(),
        "parameter_declaration" | "variadic_parameter_declaration" => {
            let names = raw.take_all(|part| part.field == Some("name"));
            let kind = raw.all(Kind::Other, "type");
            let declare = |name: &str| raw.node(Kind::Parameter, name, vec![kind.clone()]);
            if names.is_empty() {
                declare("")
            } else {
                raw.several(names.iter().map(|name| declare(&name.text)).collect())
            }
        }
        _ => statement(raw)?,
    })
}

fn statement(raw: &mut Raw) -> Option<Node> {
    Some(match raw.grammar {
        "source_file" | "block" => raw.block(),
        "statement_list" | "var_declaration" | "const_declaration" | "var_spec_list" | "type_declaration"
        | "import_spec_list" => {
            let statements = raw.without(&["var", "const", "type"]).rest();
            raw.several(statements.into_iter().flat_map(spliced).collect())
        }
        "empty_statement" => raw.several(Vec::new()),
        "expression_statement" => raw.unwrapped(),
        "var_spec" | "const_spec" => {
            let mut names = raw.take_all(|part| part.field == Some("name"));
            let target = if names.len() == 1 { names.pop() } else { Some(raw.node(Kind::List, "tuple", names)) };
            let sides = [target, raw.take("value"), raw.take_type("type")];
            let word = raw.grammar.trim_end_matches("_spec");
            raw.without(&["="]).build(Kind::Assign, word, sides.into_iter().flatten())
        }
        "short_var_declaration" => raw.without(&[":="]).all(Kind::Assign, ":="),
        "assignment_statement" => raw.operation(Kind::Assign),
        "return_statement" => raw.without(&["return"]).all(Kind::Return, ""),
        "if_statement" => {
            let initializer = raw.take("initializer");
            let branch = raw.branch()?;
            after_initializer(raw, initializer, branch)
        }
        "for_statement" => for_statement(raw),
        "for_clause" => raw.tokens(),
        "expression_switch_statement" => {
            let initializer = raw.take("initializer");
            let subject = raw.take("value").unwrap_or_else(|| raw.leaf(Kind::Bool, "true"));
            let switch = raw.without(&["switch"]).build(Kind::Switch, "", [subject]);
            after_initializer(raw, initializer, switch)
        }
        "expression_case" | "default_case" => {
            let patterns =
                raw.take("value").map(|list| if list.is(Kind::List, "tuple") { list.children } else { vec![list] });
            let patterns = raw.node(Kind::List, "list", patterns.unwrap_or_default());
            let body = raw.without(&["case", "default", ":"]).block();
            raw.node(Kind::Case, "", vec![patterns, body])
        }
        "import_spec" => import(raw)?,
        "import_declaration" => {
            let bindings = raw.without(&["import"]).rest();
            raw.import(bindings.into_iter().flat_map(spliced).collect())
        }
        _ => raw.other(),
    })
}

fn unescaped(raw: &Raw) -> String {
    literal::unescape(literal::unquoted(raw.source()), Language::Go, false)
}

fn after_initializer(raw: &Raw, initializer: Option<Node>, statement: Node) -> Node {
    match initializer {
        Some(initializer) => raw.node(Kind::Block, "if", vec![initializer, statement]),
        None => statement,
    }
}

fn composite(raw: &mut Raw) -> Option<Node> {
    let (kind, body) = (raw.take("type")?, raw.take("body")?);
    let is_map = kind.text == "map_type";
    let element_type = kind.children.last().filter(|_| kind.kind == Kind::Other).map(spelling).unwrap_or_default();
    let elements = body.children.into_iter().map(|element| without_type(element, &element_type));
    let elements = elements.map(|element| if is_map { element } else { field_as_string(element) });
    Some(raw.build(body.kind, spelling(&kind), elements))
}

/// `gofmt -s` leaves out an element's type where the collection's own gives it.
fn without_type(element: Node, implied: &str) -> Node {
    match (element.kind, &element.children[..], implied.strip_prefix('*')) {
        (Kind::Pair, [_, _], _) => element.edited(|sides| {
            let value = sides.pop().map(|value| field_as_string(without_type(value, implied)));
            sides.extend(value);
        }),
        (Kind::Unary, [value], Some(pointee))
            if element.text == "&" && value.text == pointee && value.kind != Kind::Name =>
        {
            without_type(value.clone(), pointee)
        }
        (Kind::List | Kind::Map, ..) if element.text == implied => {
            Node::new(element.kind, "", element.children, element.span, element.line)
        }
        _ => element,
    }
}

fn field_as_string(element: Node) -> Node {
    match (element.kind, element.children.first()) {
        (Kind::Pair, Some(key)) if key.kind == Kind::Name => {
            element.edited(|sides| sides[0] = sides[0].recast(Kind::Str, sides[0].text.clone(), Vec::new()))
        }
        (Kind::Map, _) if element.text.is_empty() => {
            element.edited(|fields| *fields = fields.drain(..).map(field_as_string).collect())
        }
        _ => element,
    }
}

/// A type on one line.
fn spelling(node: &Node) -> String {
    let parts: Vec<_> = node.children.iter().map(spelling).collect();
    match (node.text.as_str(), &parts[..]) {
        (name, [package]) if node.kind == Kind::Member => format!("{package}.{name}"),
        (text, []) if node.kind == Kind::Str => format!("{text:?}"),
        (text, []) => text.to_owned(),
        ("slice_type", [element]) => format!("[]{element}"),
        ("array_type" | "implicit_length_array_type", [length, element]) => format!("[{length}]{element}"),
        ("map_type", [_, key, value]) => format!("map[{key}]{value}"),
        ("pointer_type" | "struct_type", _) => parts.concat(),
        ("field_declaration_list", _) => format!("{{{}}}", parts.join("; ")),
        ("field_declaration", _) => parts.join(" "),
        (text, _) => format!("{text}({})", parts.join(", ")),
    }
}

fn for_statement(raw: &mut Raw) -> Node {
    let body = raw.take_block("body");
    let clause = raw.take_kind("range_clause");
    let header = match clause.as_ref().map(|clause| &clause.children[..]) {
        Some([targets, operator, _range, table]) => match without_blank(targets) {
            target if target.is(Kind::Name, "_") => vec![target.clone(), table.clone(), body],
            target => vec![target.clone(), table.clone(), body, operator.clone()],
        },
        Some([_range, table]) => vec![raw.leaf(Kind::Name, "_"), table.clone(), body],
        Some(clause) => clause.iter().cloned().chain([body]).collect(),
        None => raw.without(&["for"]).rest().into_iter().chain([body]).collect(),
    };
    raw.without(&["for"]).build(Kind::Loop, "for", header)
}

/// `gofmt -s` turns `for i, _ := range` into `for i := range`.
fn without_blank(targets: &Node) -> &Node {
    match &targets.children[..] {
        [first, last] if targets.kind == Kind::List && last.is(Kind::Name, "_") => first,
        _ => targets,
    }
}

fn function(raw: &mut Raw) -> Node {
    let braces = raw.parts.last().map(|part| part.span.clone()).unwrap_or_default();
    let mut body = raw.take_block("body");
    if raw.source().starts_with("func Example") {
        body = body.edited(|statements| statements.extend(example_output(raw, braces.start)));
    }
    // gofmt drops the parentheses around a lone result.
    let result = raw.take("result").map(|result| match result.kind {
        Kind::Parameters => result,
        _ => result.inside(Kind::Other, "type").inside(Kind::Parameter, "").inside(Kind::Parameters, ""),
    });
    let result = result.map(|result| result.inside(Kind::Other, "result"));
    raw.without(&["func"]).function(Vec::new(), into_block(body)).edited(|children| children.extend(result))
}

/// `go test` runs an example only if the last group of comments in it gives the output.
fn example_output(raw: &Raw, body_start: usize) -> Option<Node> {
    let comments = &raw.asides.comments[raw.asides.comments.partition_point(|comment| comment.start < body_start)..];
    let adjoin = |a: &std::ops::Range<usize>, b: &std::ops::Range<usize>| {
        let between = &raw.text[a.end..b.start];
        between.trim().is_empty() && between.matches('\n').count() < 2
    };
    let group = comments.chunk_by(adjoin).next_back()?;
    let lines = group.iter().flat_map(|comment| raw.text[comment.clone()][2..].trim_end_matches("*/").lines());
    let lines: Vec<_> = lines.map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()).collect();
    let content = lines.join("\n");
    let (label, output) = content.split_once(':')?;
    let label = label.trim().to_lowercase();
    let span = group.first()?.start..group.last()?.end;
    let line = raw.line + raw.text[raw.span.start..span.start].matches('\n').count() as u32;
    matches!(label.as_str(), "output" | "unordered output")
        .then(|| Node::new(Kind::Pragma, format!("{label}: {}", output.trim()), Vec::new(), span, line))
}

fn import(raw: &mut Raw) -> Option<Node> {
    let path = raw.take("path")?;
    let is_version = |segment: &&str| segment.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let package = path.text.rsplit('/').find(|segment| !is_version(segment)).unwrap_or_default();
    let alias = raw.take("name");
    let local = match alias.as_ref().map(|alias| alias.text.as_str()) {
        Some("_") => "",
        Some("dot" | ".") if alias.as_ref()?.kind == Kind::Other => "*",
        Some(alias) => alias,
        None => package.split('.').next()?,
    };
    Some(binding(&raw.leaf(Kind::Import, ""), [local, &path.text, "", ""]))
}
