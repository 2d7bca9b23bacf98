//! The links that hold something back and the nodes that are cut off, by name, so that two scenarios can be compared.

use crate::picture::{BandId, Picture};
use crate::scene::Target;
use sim_base::ids::{CableId, DeviceId};
use sim_base::sort;
use std::collections::BTreeSet;

/// In a larger picture a lost line would not be seen, and listing all lines would take too long.
const MAX_BANDS_LISTED: usize = 3000;

/// What a change did to a picture.
#[derive(Debug, Clone, Default)]
pub struct Harm {
    /// The bands that newly hold something back, and the nodes that are newly cut off.
    pub targets: Vec<Target>,
    /// The devices that no cable joins any more.
    pub gaps: Vec<[DeviceId; 2]>,
}

impl Harm {
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && self.gaps.is_empty()
    }
}

/// The names of a device, or of the two at the ends of a band.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Device(String),
    Band([String; 2]),
}

#[derive(Debug, Clone, Default)]
pub struct Trouble {
    places: BTreeSet<Place>,
    /// The same places in its own picture.
    targets: Vec<(Place, Target)>,
    /// The ends of every band, and the devices that are shown. Both are empty for a large picture.
    bands: BTreeSet<[DeviceId; 2]>,
    devices: Vec<String>,
}

impl Trouble {
    pub fn new(picture: &Picture, hot_cables: impl IntoIterator<Item = CableId>) -> Self {
        let mut trouble = Self::default();
        let mut bands: Vec<BandId> = hot_cables.into_iter().filter_map(|cable| picture.band_of(cable)).collect();
        sort::by_key(&mut bands, |&band| band);
        bands.dedup();
        for band in bands {
            let names = picture.device_bands()[band].devices().map(|end| picture.glyphs[end].name.clone());
            trouble.add(Place::Band(names), Target::Band(band));
        }
        for device in picture.shown_devices() {
            let glyph = &picture.glyphs[device];
            if glyph.is_cut_off {
                trouble.add(Place::Device(glyph.name.clone()), Target::Device(device));
            }
        }
        if picture.device_bands().len() <= MAX_BANDS_LISTED {
            trouble.bands.extend(picture.device_bands().iter().map(|band| band.devices()));
            trouble.devices = picture.shown_devices().map(|device| picture.glyphs[device].name.clone()).collect();
        }
        trouble
    }

    fn add(&mut self, place: Place, target: Target) {
        self.places.insert(place.clone());
        self.targets.push((place, target));
    }

    /// What is in trouble now and was not before.
    pub fn harm_since(&self, before: &Self) -> Harm {
        let new = self.targets.iter().filter(|(place, _)| !before.places.contains(place));
        let mut harm = Harm { targets: new.map(|&(_, target)| target).collect(), gaps: Vec::new() };
        // Where devices came or went, or cables were added, the fabric was built anew and nothing was cut.
        if self.devices == before.devices && self.bands.is_subset(&before.bands) {
            harm.gaps = before.bands.difference(&self.bands).copied().collect();
        }
        harm
    }
}
