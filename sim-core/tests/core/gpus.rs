//! The catalogue's GPUs, and those that a scenario defines.

use crate::edits::{edited, set};
use crate::ibnetdiscover::opened;
use crate::scenarios::hardware_dollars;
use crate::{assert_close, assert_says, model, refusal};
use sim_analysis::model::Model;
use sim_base::terms::cluster::ScaleUp;
use sim_base::terms::collective::Operation;
use sim_base::terms::formats::Format;
use sim_base::units::Bytes;
use sim_base::words::rounded;
use sim_core::api::Cluster;
use sim_engine::edit::apply;
use sim_engine::files::export;
use sim_engine::{form, losses};
use sim_scenario::catalog::{CATALOG, Gpus};
use sim_scenario::link;

const FABRIC: &str = "fabric = { kind = 'star', nodes = 2 }";
const FROM_SCRATCH: &str = "memory = '64 GiB', memory_rate = '2 TB/s', tflops = 500, watts = 400";

fn gpus_of(model: &Model) -> &Gpus {
    model.cluster.default_node_type().gpus.as_ref().unwrap()
}

/// Two nodes of eight GPUs with these keys, and whatever other lines follow.
fn with_own_gpu(keys: &str, rest: &str) -> String {
    format!("{FABRIC}\ngpus.mine = {{ {keys} }}\nnode = {{ gpu = 'mine', gpus = 8 }}\n{rest}")
}

fn figure(text: &str, topic: &str, key: &str) -> f64 {
    let plan = Cluster::open(text).unwrap().plan(topic).unwrap();
    plan.figures.iter().find(|figure| figure.key == key).unwrap().amount.unwrap()
}

#[test]
fn gpus_are_joined_as_their_makers_join_them() {
    for (gpu, scale_up, gbytes_per_second) in [
        ("h800", ScaleUp::NvSwitch, 400.0 / 2.0),
        ("mi300x", ScaleUp::NvLink, 7.0 * 64.0),
        ("mi355x", ScaleUp::NvLink, 7.0 * 76.8),
        ("l40s", ScaleUp::Pcie, 31.5),
        ("rtx-pro-6000", ScaleUp::Pcie, 63.0),
        ("mi250x", ScaleUp::Pcie, 31.5),
    ] {
        let model = model(&format!("node = {{ gpu = '{gpu}', gpus = 8 }}"));
        assert_eq!(gpus_of(&model).scale_up, scale_up, "{gpu}");
        assert_close(gpus_of(&model).scale_up_rate.gbytes_per_second(), gbytes_per_second);
    }
}

#[test]
fn no_gpu_is_slower_in_fewer_bits_nor_draws_more_than_its_node() {
    for (name, gpu) in &CATALOG.gpus {
        let rates: Vec<f64> = [Some(gpu.tflops), gpu.fp8_tflops, gpu.fp4_tflops].into_iter().flatten().collect();
        for pair in rates.windows(2) {
            assert!((1.9..=3.1).contains(&(pair[1] / pair[0])), "gpus.{name}: is one of {rates:?} a sparse rate?");
        }
    }
    for name in CATALOG.nodes.keys() {
        let model = model(&format!("node.model = '{name}'"));
        let node = model.cluster.default_node_type();
        let gpu_watts = node.gpus.as_ref().map_or(0.0, |gpus| f64::from(gpus.count) * gpus.entry().watts);
        assert!(node.watts > gpu_watts, "nodes.{name}");
    }
}

#[test]
fn the_docs_list_every_gpu_with_its_figures() {
    let docs = include_str!("../../../docs/hardware.md");
    for (name, gpu) in &CATALOG.gpus {
        let figures = [
            Some(gpu.memory.volume() / Bytes::GIB.volume()),
            Some(gpu.memory_rate.gbytes_per_second()),
            Some(gpu.tflops),
            gpu.fp8_tflops,
            gpu.fp4_tflops,
            gpu.nvlink.map(|rate| rate.gbytes_per_second()),
            Some(gpu.pcie.into()),
            Some(gpu.watts),
        ];
        let cells = figures.map(|figure| figure.map(|figure| rounded(figure, 4)).unwrap_or_default());
        let row = format!("| `{name}` | {} |", cells.join(" | "));
        assert!(docs.contains(&row), "docs/hardware.md needs the row {row}");
    }
}

/// Llama 3 70B has 70.55 billion parameters, and 80 GB each would not hold them on two GPUs with a tenth kept free.
#[test]
fn an_h100_holds_what_its_driver_reports() {
    let text = format!("{FABRIC}\nnode.model = 'dgx-h100'\ninference = {{ batch = 4 }}");
    let needed = figure(&text, "inference", "weights") + figure(&text, "inference", "kv-cache");
    assert!(needed > 0.9 * 2.0 * 80e9);
    assert_close(figure(&text, "inference", "fewest-gpus"), 2.0);
}

#[test]
fn arithmetic_sets_the_pace_in_the_precision_of_the_weights() {
    // With such memory only arithmetic counts, and the model fits on one GPU in every precision. A tiny vocabulary
    // and tiny requests leave nearly nothing that is computed in 16 bits.
    let tokens_per_second = |rates: &str, precision: &str| {
        let keys = format!("memory = '200 GB', memory_rate = '100 TB/s', tflops = 0.1, watts = 400{rates}");
        let text = with_own_gpu(
            &keys,
            &format!("training.vocab = 1\ninference = {{ precision = '{precision}', context = 2, batch = 1000 }}"),
        );
        figure(&text, "inference", "serving-tokens")
    };
    let in_16_bits = tokens_per_second("", "16-bit");
    for (rates, precision, speed_up) in [
        ("", "8-bit", 1.0),
        (", fp8_tflops = 0.2, fp4_tflops = 0.6", "16-bit", 1.0),
        (", fp8_tflops = 0.2, fp4_tflops = 0.6", "8-bit", 2.0),
        (", fp8_tflops = 0.2, fp4_tflops = 0.6", "4-bit", 6.0),
        (", fp8_tflops = 0.2", "4-bit", 2.0),
    ] {
        crate::assert_near(tokens_per_second(rates, precision) / in_16_bits, speed_up, 1e-3);
    }
}

#[test]
fn a_gpu_that_is_like_another_gives_its_answers() {
    let answers = |text: String| {
        let cluster = Cluster::open(&text).unwrap();
        let all_reduce = cluster.collective(Operation::AllReduce, &[Bytes::GIB.0]).unwrap().results[0].time_us;
        let serving = figure(&text, "inference", "serving-cost");
        [all_reduce, cluster.train().unwrap().step_s, hardware_dollars(&cluster), serving]
    };
    for gpu in ["h100", "mi300x"] {
        let stock = format!("{FABRIC}\nnode = {{ gpu = '{gpu}', gpus = 8 }}");
        assert_eq!(answers(with_own_gpu(&format!("like = '{gpu}'"), "")), answers(stock));
    }
}

#[test]
fn a_gpus_own_figures_reach_every_analysis() {
    let base = Cluster::open(with_own_gpu(
        &format!("{FROM_SCRATCH}, dollars = 1000"),
        "training.model = 'llama-3-8b'\ncollectives.nodes = 1",
    ));
    let base = base.unwrap();
    let changed = |key: &str, value: &str| base.with(&[(&format!("gpus.mine.{key}"), value)]).unwrap();
    let all_reduce_us =
        |cluster: &Cluster| cluster.collective(Operation::AllReduce, &[Bytes::GIB.0]).unwrap().results[0].time_us;
    assert_close(hardware_dollars(&changed("dollars", "1500")) - hardware_dollars(&base), 16.0 * 500.0);
    assert!(changed("tflops", "1000").train().unwrap().compute_s < base.train().unwrap().compute_s);
    assert!(all_reduce_us(&changed("nvlink", "450 GB/s")) < all_reduce_us(&base));

    // The model's 10.2 kW hold only for the catalogue's H100.
    let redefined = model("node.model = 'dgx-h100'\ngpus.h100 = { like = 'h100', watts = 500, tflops = 494.5 }");
    assert_close(redefined.cluster.default_node_type().watts, 8.0 * 500.0 * 1.8);
    assert_close(gpus_of(&redefined).entry().fp8_tflops.unwrap(), 1979.0 / 2.0);
}

#[test]
fn a_mistake_in_a_gpu_is_named_where_it_stands() {
    for (keys, expected) in [
        ("memory = '64 GiB', watts = 400", "lacks `memory_rate`, `tflops`"),
        ("like = 'h1000'", "did you mean `h100`?"),
        ("like = 'h100', memory = 80", "write it with a unit"),
        ("like = 'h100', memory_rate = '3 MB/s'", "at least 1 GB/s"),
        ("like = 'h100', tflops = 989e12", "`tflops` lies between"),
        ("like = 'h100', fp8_tflops = 2", "`fp8_tflops` lies between 989"),
        ("like = 'h100', watts = 0", "`watts` lies between"),
        ("like = 'h100', dollars = -1", "`dollars` lies between"),
        ("like = 'h100', pcie = 9", "unknown PCIe generation"),
        ("like = 'h100', tflop = 9", "did you mean `tflops`?"),
    ] {
        let message = refusal(&with_own_gpu(keys, ""));
        assert_says(&message, "line 2");
        assert_says(&message, expected);
    }
    assert_says(&refusal("gpus.rubin.like = 'b300'; node.gpu = 'ruben'"), "did you mean `rubin`?");
    assert_says(&refusal("[fabric]; gpus = 8"), "did you mean `gpus` under [node]");
    assert_says(&refusal("gpus.a_b.like = 'b300'; gpus.A-B.like = 'h100'"), "only in spelling");
}

#[test]
fn an_unused_gpu_and_an_assumed_price_get_a_notice() {
    let notices = |text: &str| model(text).scenario().notices.join(" ");
    assert_says(&notices("gpus.mine.like = 'h100'"), "`gpus.mine` has no effect");
    assert_says(&notices(&with_own_gpu(FROM_SCRATCH, "")), "no `dollars` or `dollars_per_hour`, so costs assume");
    assert_eq!(notices(&with_own_gpu(&format!("{FROM_SCRATCH}, dollars = 9"), "costs.rent_per_gpu_hour = 1")), "");
    assert_eq!(notices(&with_own_gpu("like = 'h100'", "")), "");
}

#[test]
fn the_form_defines_a_gpu_and_offers_it() {
    let start = model(&format!("{FABRIC}\n[node]\nmodel = 'dgx-b200'\n"));
    let defined = edited(start, [set("node.new_gpu", "4090"), set("gpus.4090.tflops", "4,500")]);
    assert_close(gpus_of(&defined).entry().fp4_tflops.unwrap(), 2.0 * 9000.0);
    assert_eq!(gpus_of(&defined).count, 8);

    let sections = form::recipe(&defined);
    let own = sections.iter().find(|section| section.title == "GPU: 4090").unwrap();
    assert!(own.fields.iter().all(|field| !field.label.is_empty() && !field.help.is_empty()));
    let choice = sections[1].fields.iter().find(|field| field.key == ["node", "gpu"]).unwrap();
    assert_eq!(choice.choices[0].0, "4090");
    assert_says(&choice.help, "18,000 TFLOP/s in FP4");

    let refused = |key: &str, value: &str| apply(&defined, &set(key, value)).unwrap_err().to_string();
    assert_says(&refused("node.new_gpu", "4090"), "already");
    assert_says(&refused("gpus.4090.watts", "many"), "Watts per GPU");
    let chosen_again = edited(defined, [set("node.gpu", "h100"), set("node.gpu", "4090")]);
    assert!(gpus_of(&chosen_again).is_own);
}

#[test]
fn a_link_keeps_a_gpu_and_other_files_say_that_they_lose_it() {
    let original = model(&with_own_gpu(FROM_SCRATCH, ""));
    let shared = model(&link::decode(&link::encode(original.document.text())).unwrap());
    assert_close(gpus_of(&shared).entry().tflops, 500.0);

    for format in [Format::Dot, Format::GraphMl, Format::Csv] {
        let text = export(&original, format).unwrap();
        assert_says(&losses::of_saved(&original, format, &text).unwrap(), "does not hold: [gpus]");
        let again = opened(&text);
        assert_says(&again.scenario().assumptions.join(" "), "no GPU named mine, so the H100 stands in");
        assert_eq!(gpus_of(&again).memory, gpus_of(&original).memory);
        assert_eq!(gpus_of(&again).scale_up, ScaleUp::Pcie);
    }
}
