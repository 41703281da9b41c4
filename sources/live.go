package sources

import (
	"errors"
	"fmt"
)

func openLive(spec string, _ Options) (Source, error) {
	return nil, fmt.Errorf("%s: %w", spec, errors.ErrUnsupported)
}
