# frozen_string_literal: true

module Fumo
  module CUDA
    # A GPU, by its number. Each thread has a current one, on which the operations that it records will run.
    class Device
      CAPABILITY_ATTRIBUTES = { major: 75, minor: 76 }.freeze
      private_constant :CAPABILITY_ATTRIBUTES

      class << self
        def current_id = Runtime.cudaGetDevice
        alias get_currend_id current_id
      end

      attr_reader :id

      def initialize(id = nil)
        raise TypeError, "a device's id is an Integer, not #{id.class}" unless id.nil? || id.is_a?(Integer)

        @id = id || Device.current_id
      end

      def use = Runtime.cudaSetDevice(id)

      def with
        raise ArgumentError, "no block given" unless block_given?

        before = Device.current_id
        use
        begin
          yield
        ensure
          Runtime.cudaSetDevice(before)
        end
      end

      def synchronize = with { Runtime.cudaDeviceSynchronize }

      # Such as "90".
      def compute_capability
        CAPABILITY_ATTRIBUTES.values.map { |attribute| Runtime.cudaDeviceGetAttributes(attribute, id) }.join
      end

      def can_access_peer?(peer)
        raise TypeError, "a peer is a Device or its id, not nil" if peer.nil?

        Runtime.cudaDeviceCanAccessPeer(id, (peer.is_a?(Device) ? peer : Device.new(peer)).id) != 0
      end
    end
  end
end
