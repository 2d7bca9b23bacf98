//! The fields of `[packets]`, as each view of the Packets tab needs them.

use super::fabric::{routing_fields, seed_field};
use super::field::{FieldBuilder, field_of};
use super::traffic::pattern_fields;
use sim_analysis::model::Model;
use sim_analysis::packets::{Source, planes};
use sim_base::terms::collective::{Algorithm, Operation};
use sim_base::terms::packets::{CongestionControl, FlowControl, Queues, TrafficClass};
use sim_fabric::packet::Settings;
use sim_scenario::schema::Packets;
use sim_view::form::Field;
use sim_view::tabs::View;
use std::collections::BTreeMap;

pub fn packets(model: &Model) -> BTreeMap<View, Vec<Field>> {
    let scenario = model.scenario();
    let spec = &scenario.packets;
    let mut fields = BTreeMap::new();
    let defaults = Packets { payload: spec.payload, ..Packets::default() };
    let Ok(defaults) = Settings::of(scenario, &defaults, &model.technology) else { return fields };
    let form = Form { model, defaults };

    let mut of_run = form.source(spec);
    of_run.extend(form.switches());
    of_run.extend(form.side_traffic(spec).into_iter().map(FieldBuilder::rare));
    fields.insert(View::LivePackets, of_run.clone());
    fields.insert(View::PacketFlows, of_run);

    let mut of_load = pattern_fields(model);
    of_load.extend(form.switches());
    of_load.push(form.field("duration").or("as work allows").rare());
    fields.insert(View::LoadCurve, of_load);

    let mut of_deadlock = routing_fields(model);
    of_deadlock.extend([form.virtual_channels(), form.flow_control()]);
    fields.insert(View::Deadlock, of_deadlock);

    let with_company = planes::with_company(spec);
    let mut of_planes = form.side_traffic(&with_company);
    of_planes.push(form.collective().or(Operation::AllReduce));
    if spec.collective.is_some() {
        of_planes.extend(form.source(spec).into_iter().skip(1));
    }
    of_planes.extend(form.switches().into_iter().map(FieldBuilder::rare));
    fields.insert(View::Planes, of_planes);
    fields
}

struct Form<'a> {
    model: &'a Model,
    defaults: Settings,
}

impl Form<'_> {
    fn field(&self, key: &str) -> Field {
        field_of(self.model, &["packets", key]).worded(&format!("packets_{key}"))
    }

    fn collective(&self) -> Field {
        self.field("collective").or("none").among(Operation::ALL)
    }

    fn flow_control(&self) -> Field {
        self.field("flow_control").or(self.defaults.flow_control).among(FlowControl::ALL)
    }

    fn virtual_channels(&self) -> Field {
        self.field("virtual_channels").or("as needed")
    }

    /// What is sent. For a collective, that is the first field.
    fn source(&self, spec: &Packets) -> Vec<Field> {
        let mut fields = pattern_fields(self.model);
        match Source::of(self.model, spec) {
            Source::Collective { op, size, repeats, .. } => {
                let algorithms = Algorithm::ALL.iter().filter(|algorithm| algorithm.does(op));
                return vec![
                    self.collective(),
                    self.field("bytes").worded("packets_size").or(size),
                    self.field("algorithm").or(Algorithm::Auto).among(algorithms),
                    self.field("repeats").or(repeats).rare(),
                ];
            }
            Source::Flows(bytes) => {
                fields.push(self.field("bytes").or(bytes));
                fields.push(Field { stops: Vec::new(), ..self.field("load").or("none") });
            }
            Source::Load(load) => {
                fields.push(self.field("load").or(load));
                fields.push(self.field("bytes").or("none"));
                fields.push(self.field("duration").or("as work allows").rare());
            }
        }
        fields.push(self.collective().rare());
        fields
    }

    /// How switches and NICs treat packets, and which nodes take part.
    fn switches(&self) -> Vec<Field> {
        let defaults = &self.defaults;
        let mut fields = vec![
            self.flow_control(),
            self.field("congestion_control").or(defaults.congestion_control).among(CongestionControl::ALL),
            self.field("queues").or(Queues::default()).among(Queues::ALL),
            self.field("buffer").or(defaults.buffer),
            self.virtual_channels(),
        ];
        fields.extend(routing_fields(self.model));
        fields.extend([
            self.field("payload").or(self.model.scenario().fabric.technology.usual_payload()).rare(),
            self.field("header").or(defaults.header).rare(),
            self.field("timeout").or(defaults.timeout.seconds()).rare(),
            self.field("nodes").or("all").rare(),
            self.field("members").or("all").rare(),
            seed_field(self.model).rare(),
        ]);
        fields
    }

    fn side_traffic(&self, spec: &Packets) -> Vec<Field> {
        let mut fields = Vec::new();
        for class in TrafficClass::SIDE {
            let default = spec.side_traffic(class).map_or("none".to_owned(), |rate| rate.to_string());
            fields.push(self.field(&format!("{class}_traffic")).or(default));
        }
        fields
    }
}
