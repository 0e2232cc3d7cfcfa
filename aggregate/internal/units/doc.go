// Package units writes numbers and names for people, the same way in every analysis and view.
package units
