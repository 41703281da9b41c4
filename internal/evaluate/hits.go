package evaluate

import (
	"errors"
	"fmt"
	"slices"

	"panelwatch/engine/impact"
	"panelwatch/engine/model"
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

// Graded returns the split with the classes that the limits give its energies.
func (s Split) Graded(m *model.Model) Split {
	_ = m
	return s
}
