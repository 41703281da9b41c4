// Package imports is the test that no import runs against the flow of data.
package imports
