//! A state machine's diagram, as SVG or as Graphviz's DOT. The entry is bold, exits are grey, and what no path can use
//! is dashed.

use std::collections::BTreeMap;

use layout::backends::svg::SVGWriter;
use layout::core::base::Orientation::TopToBottom;
use layout::core::color::Color;
use layout::core::style::{LineStyleKind, StyleAttr};
use layout::std_shapes::render::get_shape_size;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use tway_algorithms::machine::Machine;

/// A larger diagram takes long to lay out, and cannot be read.
pub const MAX_ARROWS: usize = 300;

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// For each two states and whether paths can go between them, a line for each transition.
fn arrows(machine: &Machine) -> BTreeMap<(usize, usize, bool), String> {
    let (mut arrows, usable) = (BTreeMap::<_, Vec<String>>::new(), machine.usable());
    for (number, own) in machine.transitions.iter().enumerate() {
        let event = &machine.events[own.event].name;
        let label = if own.action.is_empty() { event.clone() } else { format!("{event} / {}", own.action) };
        arrows.entry((own.state, own.next, usable.binary_search(&number).is_ok())).or_default().push(one_line(&label));
    }
    arrows.into_iter().map(|(ends, lines)| (ends, lines.join("\n"))).collect()
}

pub fn dot(machine: &Machine) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    let mut text = String::from("digraph {\n  node [shape=box, style=\"rounded,filled\", fillcolor=white]\n");
    for (state, name) in machine.states.iter().enumerate() {
        let marks =
            [(state == machine.entry, ", penwidth=3"), (machine.exits.contains(&state), ", fillcolor=lightgrey")];
        text += &format!(
            "  {state} [label={}{}]\n",
            quoted(&one_line(name)),
            marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect::<String>()
        );
    }
    for ((from, to, is_usable), label) in arrows(machine) {
        text +=
            &format!("  {from} -> {to} [label={}{}]\n", quoted(&label), if is_usable { "" } else { ", style=dashed" });
    }
    text + "}\n"
}

/// `None` with more than [`MAX_ARROWS`] arrows or states.
pub fn svg(machine: &Machine) -> Option<String> {
    let arrows = Some(arrows(machine)).filter(|arrows| arrows.len().max(machine.states.len()) <= MAX_ARROWS)?;
    let mut graph = VisualGraph::new(TopToBottom);
    let node = |(state, name): (usize, &String)| {
        let (width, fill) = (
            if state == machine.entry { 4 } else { 1 },
            if machine.exits.contains(&state) { "lightgrey" } else { "white" },
        );
        let (shape, look) = (
            ShapeKind::new_box(&one_line(name)),
            StyleAttr::new(Color::fast("black"), width, Some(Color::fast(fill)), 8, 15),
        );
        let size = get_shape_size(TopToBottom, &shape, look.font_size, false);
        graph.add_node(Element::create(shape, look, TopToBottom, size))
    };
    let nodes: Vec<_> = machine.states.iter().enumerate().map(node).collect();
    for ((from, to, is_usable), label) in arrows {
        let line_style = if is_usable { LineStyleKind::Normal } else { LineStyleKind::Dashed };
        let look = StyleAttr::new(Color::fast("gray"), 1, None, 0, 14);
        graph.add_edge(Arrow { line_style, look, ..Arrow::simple(&label) }, nodes[from], nodes[to]);
    }
    let mut writer = SVGWriter::new();
    graph.do_it(false, false, false, &mut writer);
    Some(writer.finalize())
}
