//! What an expression reaches outside the file, however it is spelt.

use super::{Call, Scope, Site, unwrapped};
use crate::syntax::{Kind, Node};

/// Ways to a module or a global that add nothing to its name.
const DETOURS: [&str; 6] = ["sys.modules.", "globalThis.", "global.", "window.", "builtins.", "__builtins__."];

impl Scope<'_> {
    /// A dotted name, such as `unittest.TestCase.fail` for `getattr(sys.modules["unit" + "test"], "TestCase").fail`.
    /// A call adds nothing to the name, a part that is not known is `*`, and a built-in keeps `builtins.` before it.
    pub fn origin(&self, node: &Node) -> Option<String> {
        let name = self.step(|| self.follow(unwrapped(node)))??;
        let detour =
            DETOURS.iter().find_map(|detour| name.strip_prefix(detour).filter(|_| !detour.contains("builtins")));
        Some(detour.unwrap_or(&name).replace(".__dict__", "").replace("__builtins__", "builtins").replace("node:", ""))
    }

    fn follow(&self, node: &Node) -> Option<String> {
        match (node.kind, &node.children[..]) {
            (Kind::Name, _) => self.follow_name(node),
            (Kind::Member, [object, ..]) if node.text == "default" => self.origin(object),
            (Kind::Member, [object, ..]) => Some(format!("{}.{}", self.origin(object)?, node.text)),
            (Kind::Index, [object, key, ..]) => self.member(object, key),
            (Kind::Binary, [left, right]) if matches!(&*node.text, "||" | "??") => {
                self.origin(left).or_else(|| self.origin(right))
            }
            (Kind::Call, _) => self.follow_call(Call::of(node)?),
            (Kind::Other, _) if node.text == "meta_property" => Some("import.meta".to_owned()),
            _ => None,
        }
    }

    fn follow_name(&self, name: &Node) -> Option<String> {
        let imported = || self.source().imports().iter().find(|import| import.local == name.text);
        let Some((home, bindings)) = self.bindings(name) else {
            return imported().and_then(|_| self.source().resolve(name)).or_else(|| Some(name.text.to_string()));
        };
        let local = bindings.iter().find_map(|binding| match binding.site {
            Site::Whole(value) | Site::Item(value) => home.origin(value),
            Site::Part(value) if !binding.is_update() => Some(format!("{}.{}", home.origin(value)?, name.text)),
            _ => None,
        });
        local.or_else(|| imported().and_then(|_| self.source().resolve(name)))
    }

    fn follow_call(&self, call: Call) -> Option<String> {
        match (call.name, call.receiver, call.arguments) {
            ("require" | "import" | "__import__" | "import_module" | "getBuiltinModule", _, [module, ..]) => {
                self.key(module)
            }
            ("getattr" | "hasattr", None, [object, key, ..]) => self.member(object, key),
            ("vars" | "getPrototypeOf" | "type", _, [object]) => self.origin(object),
            ("get" | "has", Some(reflect), [object, key]) if reflect.text == "Reflect" => self.member(object, key),
            ("get", Some(object), [key, ..]) => self.member(object, key),
            ("getenv" | "Getenv", _, [key, ..]) => Some(format!("os.environ.{}", self.key(key)?)),
            _ => match self.function(call.callee) {
                Some((home, function)) => super::results(function).find_map(|result| home.origin(result)),
                None => self.origin(call.callee),
            },
        }
    }

    /// The origin of `object[key]`.
    pub fn member(&self, object: &Node, key: &Node) -> Option<String> {
        let name = format!("{}.{}", self.origin(object)?, self.key(key).unwrap_or_else(|| "*".to_owned()));
        let global = ["sys.modules.", "globalThis.", "global."].iter().find_map(|detour| name.strip_prefix(detour));
        Some(global.unwrap_or(&name).to_owned())
    }

    fn key(&self, node: &Node) -> Option<String> {
        self.constant(node)?.as_text().map(str::to_owned)
    }
}
