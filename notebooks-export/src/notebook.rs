//! The Jupyter notebook. Its source is a Python file in which `# %%` starts a cell, so that it can be linted.

use serde_json::{Value, json};

const SOURCE: &str = include_str!("../templates/analysis.py");

pub(crate) fn notebook() -> Value {
    let cell = |(number, text): (usize, &str)| {
        let (kind, body) = text.split_once('\n').unwrap_or_default();
        let (id, body) = (format!("cell-{number}"), body.trim());
        if kind.trim() == "[markdown]" {
            let lines: Vec<&str> = body.lines().map(|line| line.strip_prefix("# ").unwrap_or_default()).collect();
            json!({ "cell_type": "markdown", "id": id, "metadata": {}, "source": lines.join("\n") })
        } else {
            json!({ "cell_type": "code", "id": id, "metadata": {}, "source": body, "execution_count": null, "outputs": [] })
        }
    };
    json!({
        "cells": SOURCE.split("# %%").skip(1).enumerate().map(cell).collect::<Value>(),
        "metadata": { "kernelspec": { "name": "python3", "display_name": "Python 3", "language": "python" } },
        "nbformat": 4,
        "nbformat_minor": 5,
    })
}
