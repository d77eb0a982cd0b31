//! A well-formed JSON value as a flat list of nodes, for searching it and for writing it in normal form.
//!
//! Nothing here recurses, so values may be nested to any depth.

use std::borrow::Cow;

use velox_core::prelude::*;

use super::cursor::Cursor;
use super::parse::{Node, parse};
use super::path::Step;
use super::{JsonError, MAX_VISITS, strings};

/// Scratch space for the nodes of one value.
#[derive(Default)]
pub struct Nodes {
    nodes: Vec<Node>,
    stack: Vec<Pending>,
}

/// What is still to be written: a node, or punctuation.
#[derive(Clone, Copy)]
enum Pending {
    Node(u32),
    Byte(u8),
}

pub struct Tree<'t, 'n> {
    text: &'t str,
    nodes: &'n [Node],
    /// Whether every string is written as it will be.
    is_plain: bool,
}

impl Nodes {
    /// The tree of the value at the cursor, if that is well formed, and a writer for its nodes. The root is node 0.
    pub fn read<'t>(&mut self, text: &'t str, cursor: Cursor<'t, '_>) -> Option<(Tree<'t, '_>, Printer<'_>)> {
        let is_plain = parse(text, cursor, &mut self.nodes)?;
        Some((Tree { text, nodes: &self.nodes, is_plain }, Printer(&mut self.stack)))
    }
}

impl<'t> Tree<'t, '_> {
    /// A node as it is written.
    pub fn text(&self, node: u32) -> &'t str {
        let Node { start, end, .. } = self.nodes[node as usize];
        &self.text[start as usize..end as usize]
    }

    /// The values directly inside a node.
    fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        let (mut next, end) = (parent + 1, self.nodes[parent as usize].next);
        std::iter::from_fn(move || {
            let value = next + u32::from(self.nodes[..end as usize].get(next as usize)?.is_key);
            next = self.nodes[value as usize].next;
            Some(value)
        })
    }

    /// The key of a value in an object.
    fn key(&self, value: u32) -> Cow<'t, str> {
        let written = strings::between_quotes(self.text(value - 1));
        strings::unescape(written).unwrap_or(written.into())
    }

    /// A long key is not read just to differ from a short name: an escape has at most six bytes for each.
    fn has_key(&self, value: u32, name: &str) -> bool {
        self.text(value - 1).len() <= 6 * name.len() + 2 && self.key(value) == name
    }

    #[inline]
    fn write_string(&self, node: u32, out: &mut StringWriter) {
        if self.nodes[node as usize].is_normal {
            out.push_str(self.text(node))
        } else {
            strings::normalize(self.text(node), out)
        }
    }

    /// The values that the steps lead to from the root.
    pub fn search(&self, steps: &[Step]) -> Result<Vec<u32>, JsonError> {
        let (mut found, mut visits) = (vec![0], 0);
        for step in steps {
            for node in std::mem::take(&mut found) {
                let inside = node..self.nodes[node as usize].next;
                visits +=
                    if matches!(step, Step::Descendants) { inside.len() } else { 1 + self.children(node).count() };
                if visits > MAX_VISITS {
                    return Err(JsonError::TooManyVisits);
                }
                match step {
                    Step::Children => found.extend(self.children(node)),
                    Step::Descendants => found.extend(inside.filter(|node| !self.nodes[*node as usize].is_key)),
                    Step::Member(member) if self.text(node).starts_with('{') => {
                        found.extend(self.children(node).find(|child| self.has_key(*child, &member.key)));
                    }
                    Step::Member(member) => found.extend(member.index.and_then(|index| self.element(node, index))),
                }
            }
        }
        Ok(found)
    }

    fn element(&self, array: u32, index: i64) -> Option<u32> {
        let from_end = || self.children(array).count().checked_sub(index.unsigned_abs() as usize);
        self.children(array).nth(usize::try_from(index).ok().or_else(from_end)?)
    }
}

/// Writes nodes in normal form: without spaces, with keys in order, and with one spelling of each string.
pub struct Printer<'n>(&'n mut Vec<Pending>);

impl Printer<'_> {
    pub fn write(&mut self, tree: &Tree<'_, '_>, root: u32, out: &mut StringWriter) {
        self.0.clear();
        self.0.push(Pending::Node(root));
        // Whether a value has just ended, so that another needs a comma.
        let mut after_value = false;
        while let Some(pending) = self.0.pop() {
            let node = match pending {
                Pending::Node(node) => node,
                Pending::Byte(close) => {
                    out.push(close.into());
                    after_value = true;
                    continue;
                }
            };
            if after_value {
                out.push(',');
            }
            if node != root && tree.nodes[node as usize - 1].is_key {
                tree.write_string(node - 1, out);
                out.push(':');
            }
            let text = tree.text(node);
            after_value = true;
            match text.as_bytes()[0] {
                _ if tree.nodes[node as usize].is_normal => out.push_str(text),
                b'"' => strings::normalize(text, out),
                open => {
                    out.push(open.into());
                    self.push_members(tree, node, open == b'{');
                    after_value = false;
                }
            }
        }
    }

    fn push_members(&mut self, tree: &Tree<'_, '_>, container: u32, is_object: bool) {
        self.0.push(Pending::Byte(if is_object { b'}' } else { b']' }));
        let first = self.0.len();
        self.0.extend(tree.children(container).map(Pending::Node));
        let members = &mut self.0[first..];
        let value = |member: &Pending| if let Pending::Node(value) = member { Some(*value) } else { None };
        if is_object && tree.is_plain {
            members.sort_by_key(|member| value(member).map(|value| strings::between_quotes(tree.text(value - 1))));
        } else if is_object {
            members.sort_by_cached_key(|member| value(member).map(|value| tree.key(value)));
        }
        members.reverse();
    }
}
