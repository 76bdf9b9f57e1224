//! ACTS models in XML.

use tway_algorithms::Value;

use crate::declarations::Declarations;
use crate::delimited::push_line;
use crate::names::Names;
use crate::shape::whole_number;
use crate::xml::document;
use crate::{Error, LoadedModel, Source};

pub(crate) fn parse(source: Source) -> Result<LoadedModel, Error> {
    let fail = |diagnostic| source.error(diagnostic);
    let root = document(&source).map_err(fail)?;
    let mut declarations = Declarations::default();
    for parameter in root.under("system/parameters/parameter") {
        let bases: std::collections::HashSet<&str> = parameter.texts("basechoices/basechoice").collect();
        let valid = parameter
            .texts("values/value")
            .map(|name| Value { is_base: !name.is_empty() && bases.contains(name), ..Value::named(name.into()) });
        let invalid =
            parameter.under("invalidvalues").into_iter().flat_map(|list| &list.children).map(|value| value.text.trim());
        let invalid = invalid
            .filter(|name| !name.is_empty())
            .map(|name| Value { is_negative: true, ..Value::named(name.into()) });
        declarations
            .push(parameter.attribute("name").map_err(fail)?, valid.chain(invalid).collect(), parameter.span.clone())
            .map_err(fail)?;
    }
    let (mut model, repeats) = declarations.finish("ACTS has them as System/Parameters/Parameter").map_err(fail)?;
    let names = Names::new(&model);
    let mut relations = Vec::new();
    let mut stated = None;
    for relation in root.under("system/relations/relation") {
        // The default relation is the whole model's strength. ACTS writes -1 there if only the others are to be covered.
        if relation.is("default") {
            stated = whole_number(relation.attribute("strength").map_err(fail)?).filter(|&strength| strength != 2);
            continue;
        }
        let members =
            relation.under("parameter").into_iter().map(|member| Ok((member.attribute("name")?, member.span.clone())));
        let members = members.collect::<Result<Vec<_>, _>>().map_err(fail)?;
        let strength = (relation.attribute("strength").map_err(fail)?, relation.span.clone());
        relations.push(super::group(members.into_iter(), strength, &names).map_err(fail)?);
    }
    let constraints = root.under("system/constraints/constraint").into_iter();
    let constraints =
        constraints.map(|element| Ok((element.span.start, element.attribute("text")?.replace('\n', " "))));
    let unescaped = on_their_lines(&source, constraints.collect::<Result<_, _>>().map_err(fail)?);
    let (rules, mut warnings) =
        super::rules(&unescaped, unescaped.text.lines().filter(|line| !line.is_empty()), &names)?;
    model.relations = relations;
    model.rules = rules;
    model.strength = stated;
    warnings.extend(root.under("system/testset/testcase").first().map(|_| super::unused_tests(&source)));
    Ok(LoadedModel { warnings, repeats, ..LoadedModel::new(model, unescaped) })
}

/// Texts, each on the line of a byte of the source unless an earlier one has taken that line.
fn on_their_lines(source: &Source, texts: Vec<(usize, String)>) -> Source {
    let mut text = String::new();
    let mut end = 0;
    for (start, line) in texts {
        let newlines = source.text[end..start].matches('\n').count();
        text.extend([&"\n".repeat(newlines.max(usize::from(!text.is_empty()))), &line].map(String::as_str));
        end = start;
    }
    Source { name: source.name.clone(), text }
}

/// The test set as a table. A test's first cell is its number, and the others follow the header or the parameters.
pub(crate) fn test_set(source: Source) -> Result<Source, Error> {
    let root = document(&source).map_err(|diagnostic| source.error(diagnostic))?;
    let mut header: Vec<&str> = root.texts("system/header/value").skip_while(|name| name.is_empty()).collect();
    if header.is_empty() {
        header.extend(
            root.under("system/parameters/parameter").into_iter().flat_map(|parameter| parameter.attribute("name")),
        );
    }
    let mut text = String::new();
    push_line(&mut text, header);
    for test in root.under("system/testset/testcase") {
        text.push('\n');
        push_line(&mut text, test.texts("value").skip(1));
    }
    Ok(Source { name: format!("{}, as a table", source.name), text })
}
