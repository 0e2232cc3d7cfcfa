package prof

import (
	"cmp"
	"fmt"
	"iter"
)

// CommID identifies a communicator, with the same value on all its members.
type CommID uint64

// Ids with a fixed meaning.
const (
	NoComm    CommID = 0 // traffic that belongs to no known communicator
	WorldComm CommID = 1
	// SharedComm holds what a rank with the flag [Overflow] could not attribute to its own communicator.
	// Its Members are the world, whoever took part.
	SharedComm CommID = 2
)

func (id CommID) String() string {
	switch id {
	case NoComm:
		return "-"
	case WorldComm:
		return "world"
	}
	return fmt.Sprintf("%016x", uint64(id))
}

// Class groups collectives by the shape of their traffic.
type Class uint8

// The classes of Open MPI's monitor.
const (
	OneToAll Class = iota
	AllToOne
	AllToAll
	NumClasses
)

var classNames = [NumClasses]string{"O2A", "A2O", "A2A"}

func (c Class) String() string { return classNames[c] }

// Comm is a communicator as one member sees it.
type Comm struct {
	ID      CommID
	Name    string
	Members Group
	Remote  Group              // the other side of an intercommunicator
	Classes [NumClasses]Volume // Msgs counts this rank's calls
}

func compareCommID(c Comm, id CommID) int { return cmp.Compare(c.ID, id) }

// Title returns the communicator's name, or one made from its id.
func (c *Comm) Title() string {
	if c.Name != "" {
		return c.Name
	}
	return "MPI COMMUNICATOR " + c.ID.String()
}

// PeerGroup returns the group in which the communicator's messages end.
func (c *Comm) PeerGroup() Group {
	if len(c.Remote) > 0 {
		return c.Remote
	}
	return c.Members
}

// Peers yields the world ranks that AllPeers or HigherPeers means to member self.
func (c *Comm) Peers(self, which int) iter.Seq[int] {
	return func(yield func(int) bool) {
		reached := which == AllPeers
		for rank := range c.PeerGroup().Ranks() {
			if rank == self {
				reached = true
			} else if reached && !yield(rank) {
				return
			}
		}
	}
}

// CountPeers returns how many ranks Peers yields, without visiting them.
func (c *Comm) CountPeers(self, which int) int {
	group := c.PeerGroup()
	position, member := group.Position(self)
	switch {
	case which == AllPeers && !member:
		return group.Size()
	case which == AllPeers:
		return group.Size() - 1
	case !member:
		return 0
	}
	return group.Size() - 1 - position
}
