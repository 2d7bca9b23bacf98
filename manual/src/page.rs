//! Turns one page of Markdown into an article of the manual.

use crate::figures::Figures;
use crate::links::{self, Links, Target};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

/// HTML needs none of these.
const OPTIONAL_TAGS: [&str; 7] = ["</td>", "</th>", "</tr>", "</thead>", "</tbody>", "</li>", "</p>"];

fn parser(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

fn markup(html: String) -> Event<'static> {
    Event::InlineHtml(html.into())
}

pub fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// Takes the events up to and with `end`, and gives their text.
fn text_until(events: &mut Parser, end: TagEnd) -> String {
    let mut text = String::new();
    for event in events {
        match event {
            Event::End(tag) if tag == end => break,
            Event::Text(words) | Event::Code(words) => text += &words,
            _ => {}
        }
    }
    text
}

/// The anchor of each heading, by GitHub's rule, so that one link serves in both places.
pub fn anchors(markdown: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut events = parser(markdown);
    while let Some(event) = events.next() {
        let Event::Start(Tag::Heading { level, .. }) = event else { continue };
        let mut plain = text_until(&mut events, TagEnd::Heading(level)).to_lowercase().replace(' ', "-");
        plain.retain(|letter| letter.is_alphanumeric() || letter == '-' || letter == '_');
        let mut anchor = plain.clone();
        let mut repeats = 0;
        while anchors.contains(&anchor) {
            repeats += 1;
            anchor = format!("{plain}-{repeats}");
        }
        anchors.push(anchor);
    }
    anchors
}

/// In a session at a terminal, the commands stand out from what they print.
fn code_block(kind: &CodeBlockKind, code: &str) -> String {
    let is_session = matches!(kind, CodeBlockKind::Fenced(language) if language.as_ref() == "console");
    let mut lines = Vec::new();
    for line in code.lines() {
        match line.strip_prefix("$ ") {
            Some(command) if is_session => lines.push(format!("<kbd>{}</kbd>", escaped(command))),
            _ => lines.push(escaped(line)),
        }
    }
    format!("<pre>{}</pre>", lines.join("\n"))
}

/// The markup before and after a link's words.
struct Wrapping {
    before: String,
    after: String,
}

fn wrapping(target: Target) -> Wrapping {
    match target {
        Target::Address(address) => Wrapping { before: format!("<a href=\"{address}\">"), after: "</a>".to_owned() },
        Target::Download(name) => {
            Wrapping { before: format!("<a href=\"{name}\" download>"), after: "</a>".to_owned() }
        }
        Target::Repository(path) => {
            Wrapping { before: format!("<span data-path=\"{path}\">"), after: "</span>".to_owned() }
        }
    }
}

pub fn render(path: &str, markdown: &str, links: &mut Links, figures: &mut Figures) -> String {
    let mut anchors = anchors(markdown).into_iter();
    let mut after_link = String::new();
    let mut output = Vec::new();
    let mut events = parser(markdown);
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                // A page's own figure stands after its introduction.
                if level != HeadingLevel::H1 {
                    output.extend(figures.take(path).map(markup));
                }
                let id = links::heading_id(path, &anchors.next().unwrap_or_default());
                output.push(markup(format!("<{level} id=\"{id}\">")));
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                let Wrapping { before, after } = wrapping(links.follow(path, &dest_url));
                output.push(markup(before));
                after_link = after;
            }
            Event::End(TagEnd::Link) => output.push(markup(after_link.clone())),
            // No picture ships. One that has no live figure to stand for it leaves its description.
            Event::Start(Tag::Image { dest_url, .. }) => {
                links.follow(path, &dest_url);
                let description = text_until(&mut events, TagEnd::Image);
                let figure = figures.take(&links::resolve(path, &dest_url));
                output.push(markup(figure.unwrap_or_else(|| escaped(&description))));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let code = text_until(&mut events, TagEnd::CodeBlock);
                output.push(markup(code_block(&kind, &code)));
            }
            Event::SoftBreak => output.push(Event::Text(" ".into())),
            other => output.push(other),
        }
    }
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, output.into_iter());
    format!("<article id=\"{}\">{}</article>\n", links::page_id(path), lean(html))
}

fn lean(mut html: String) -> String {
    // A figure would otherwise stand inside the paragraph before it.
    html = html.replace("</p>\n<fabric-scope", "<p><fabric-scope");
    for tag in OPTIONAL_TAGS {
        html = html.replace(&format!("{tag}\n"), "").replace(tag, "");
    }
    html.replace(" style=\"text-align: right\"", " class=number")
}
