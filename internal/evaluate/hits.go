package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"panelwatch/engine/energy"
	"panelwatch/engine/impact"
	"panelwatch/engine/model"
	"panelwatch/engine/panel"
	"panelwatch/internal/campaign"
)

// HitsOf returns every row of a campaign. A file that cannot be read is named
// and counts as a miss, since dropping it could flatter the score.
func HitsOf(c *campaign.Campaign, warn func(string)) ([]impact.Reference, error) {
	unread := slices.DeleteFunc(slices.Clone(c.Skipped), func(s campaign.Skipped) bool { return errors.Is(s.Reason, campaign.ErrNoHit) })
	if len(unread) > 0 && len(unread) == len(c.Skipped)+len(c.References) {
		return nil, fmt.Errorf("no recording can be read; the first is %s: %w", unread[0].Name, unread[0].Reason)
	}
	hits := slices.Clone(c.References)
	for _, s := range c.Skipped {
		warn(fmt.Sprintf("%s: %v", s.Name, s.Reason))
		hits = append(hits, impact.Reference{Name: s.Name, Label: s.Label})
	}
	return hits, nil
}

// Graded returns the split with the classes that training would give its
// labels. A test hit with only an energy is classed by the model's limits.
func (s Split) Graded(m *model.Model) Split {
	references := energy.Label(m.Panel, s.References)
	all := slices.Concat(references, s.Hits)
	if m.Energy != nil && m.Energy.Joules {
		for i, hit := range energy.Label(&panel.Panel{Limits: m.Energy.Scale.Limits}, all) {
			all[i].Class = cmp.Or(all[i].Class, hit.Class)
		}
	}
	return Split{references, energy.Label(m.Panel, all)[len(references):]}
}
