#!/usr/bin/env perl
# The learner of cautious.py as a program of its own. docs/guides/other-languages.md has the protocol.
#
#   lowerbounds verify 'exec:perl examples/cautious.pl' layered-tree:k1=2,k2=3 --claim 'H - 1'
use strict;
use warnings;
use JSON::PP;

$| = 1;    # send each reply at once
my ($hypotheses, @possible);

while (my $line = <STDIN>) {
    my $message = decode_json($line);
    if ($message->{type} eq 'problem') {
        $hypotheses = $message->{hypotheses} or die "The class is too large to list.\n";
        next;
    }
    if ($message->{type} eq 'reset') {
        @possible = 0 .. $#$hypotheses;
    }
    elsif ($message->{label} == 0) {
        my $node = $message->{node};
        @possible = grep { !grep { $_ eq $node } @{ $hypotheses->[$_] } } @possible;
    }
    my %positive = map { $_ => 1 } map { @{ $hypotheses->[$_] } } @possible;
    print encode_json({ round => $message->{round}, positive => [ keys %positive ], state => "@possible" }), "\n";
}
